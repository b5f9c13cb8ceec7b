/** Says on every screen that a guided session is under way, since meanwhile no game goes on or starts. */

import { h } from "../dom.js";
import { now, on } from "../live.js";

export function calibrating() {
  const text = "The rig is being calibrated or tested. Games wait until that is over, under Rig.";
  const banner = h("aside", { hidden: true }, h("a", { class: "notice calibrating", href: "#rig" }, text));
  on("state", () => {
    banner.hidden = !now.calibrating;
  });
  return banner;
}
