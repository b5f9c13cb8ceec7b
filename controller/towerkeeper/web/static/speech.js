/** Says the rig's own lines on this device. It is off until asked for, and a new line cuts off the last. */

import { h, set } from "./dom.js";
import { now, on } from "./live.js";
import { icon } from "./parts/icons.js";

let wanted = false;

function speak(line = "") {
  speechSynthesis.cancel();
  if (wanted && line)
    speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(line), { lang: "en" }));
}

export function speechSwitch() {
  if (!("speechSynthesis" in window)) return null;
  on("speech", () => speak(now.speech));
  on("link", () => now.link !== "live" && speak());
  const button = h("button", { class: "quiet", "aria-pressed": false, "aria-label": "Voice" });
  const show = () => {
    set(button, { "aria-pressed": wanted });
    button.replaceChildren(icon(wanted ? "voice" : "mute"), h("span", { class: "wide-only" }, "Voice"));
  };
  show();
  return set(button, {
    onclick: () => {
      wanted = !wanted;
      show();
      // Phones speak only if the first words come from a tap.
      speak(now.state?.prompt ?? "Calls will be spoken.");
    },
  });
}
