/** Spoken calls. They are off until asked for, and whatever is new silences whatever is old. */

import { h, set } from "./dom.js";
import { instruction } from "./instruction.js";
import { newCall, now, on } from "./live.js";
import { icon } from "./parts/icons.js";

let wanted = false;

/** @param {(string | null | undefined)[]} lines */
export function speak(...lines) {
  if (!("speechSynthesis" in window)) return;
  speechSynthesis.cancel();
  const text = lines.filter(Boolean).map((line) => line?.replace(/[^.!?]$/u, "$&."));
  if (wanted && text.length) {
    speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(text.join(" ")), { lang: "en" }));
  }
}

/** A listener cannot see the headline, which has the name. @param {import("./types.js").State} state */
function spoken(state) {
  const words = instruction(state);
  const addressed = state.prompt.startsWith(`${state.turn}, `) && !state.question && !state.mismatch;
  return addressed ? `${state.turn}, ${words.replace(/./, (first) => first.toLowerCase())}` : words;
}

function follow() {
  const { state, before } = now;
  if (!state || before === undefined) return speak();
  if (newCall() || (before && spoken(state) !== spoken(before))) speak(newCall()?.text, spoken(state));
}

export function speechSwitch() {
  if (!("speechSynthesis" in window)) return null;
  on("state", follow);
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
      speak(now.state ? spoken(now.state) : "Calls will be spoken.");
    },
  });
}
