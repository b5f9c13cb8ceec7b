/** The last call, and who made it. */

import { h, redraw } from "../dom.js";
import { now, on } from "../live.js";

/** @type {Record<string, string>} */
const CALLERS = { sensor: "Sensors", referee: "Referee", button: "Button", api: "Page" };

export function lastCall() {
  const element = h("p", { class: "call", "aria-live": "polite" });
  on("state", () => {
    if (!now.state?.call) return;
    const { call, steadiness } = now.state;
    redraw(element, call, () => [
      h("small", {}, CALLERS[call.source]),
      h("span", {}, call.text),
      steadiness !== null && h("small", { class: "steadiness" }, `Steadiness ${steadiness}`),
    ]);
  });
  return element;
}
