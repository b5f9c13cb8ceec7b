/** Says on every screen that a calibration is under way, since meanwhile no game goes on or starts. */

import { h } from "../dom.js";
import { now, on } from "../live.js";

export function calibrating() {
  const text = "The rig is being calibrated. Games wait until that is saved or cancelled, under Rig.";
  const banner = h("a", { class: "notice calibrating", href: "#rig", hidden: true }, text);
  on("state", () => {
    banner.hidden = !now.calibrating;
  });
  return banner;
}
