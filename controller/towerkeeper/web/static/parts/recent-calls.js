/** The last few calls, newest first, for a screen with room to spare. */

import { fill, h } from "../dom.js";
import { newCall, now, on } from "../live.js";

const KEPT = 10;

export function recentCalls() {
  const list = h("ul");
  // Each call has been read out once already.
  const element = h("div", { class: "recent-calls", "aria-hidden": true }, h("h3", {}, "Before that"), list);
  on("state", () => {
    const { state, before } = now;
    // After time out of touch the list would have a gap, so it begins again.
    if (!before || state?.moves === 1) fill(list);
    else if (newCall() && before.call) {
      const line = h("li", { "data-kind": before.call.kind }, before.call.text);
      fill(list, line, [...list.children].slice(0, KEPT - 1));
    }
    element.hidden = !list.firstChild;
  });
  return element;
}
