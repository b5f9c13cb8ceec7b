/** The button that saves the game under way, or the last game or drill, as a labelled recording. */

import { counted, h, redraw } from "../dom.js";
import { follow } from "./follow.js";

const PATH = "/api/recording";

export function recording() {
  const body = h("div", { class: "stack" });
  const about = "The sensors' readings of the latest game or drill, with its calls. It holds no name or key.";
  const element = h(
    "section",
    { class: "card", id: "recording" },
    h("h2", {}, "Recording"),
    h("p", { class: "muted" }, about),
    body,
  );
  const link = h("a", { class: "button", href: `${PATH}.zip`, download: true }, "Download the recording");
  /** @param {{name: string | null, calls: number}} latest */
  const draw = ({ name, calls }) =>
    redraw(body, [name, calls], () =>
      name
        ? [
            h("p", {}, `${name}.zip has ${counted(calls, "call")}. A new game replaces it.`),
            h("div", {}, link),
          ]
        : h("p", {}, "Nothing has been played since the rig started."),
    );
  follow(PATH, () => !!element.offsetParent, draw);
  return element;
}
