/** The rig's console: its buttons, and its lights as read back from the mock pins. */

import { h, redraw, s, say, set } from "../dom.js";
import { now, on } from "../live.js";
import { paint, swatch } from "../parts/colours.js";
import { pips } from "../parts/die.js";
import { icon } from "../parts/icons.js";
import { act, actButton } from "./acts.js";

/** @import { Mock } from "../types.js" */

const RINGS = ["blue", "green", "purple", "yellow"];
const LONG_PRESS_S = 1.2;

/** @param {Mock["die"]} die */
const ledDie = ({ pips: count, colour }) => [
  s(
    "svg",
    { viewBox: "-50 -50 100 100", role: "img", "aria-label": `${count} pips are lit` },
    s("g", { class: "dark" }, pips(7)),
    s("g", { class: "lit" }, pips(count)),
  ),
  h("span", { class: colour ? "led lit" : "led", "--paint": paint(colour ?? "") }, colour ?? "dark"),
];

/** @param {string[]} lit */
const ringLeds = (lit) =>
  RINGS.map((colour) => {
    const state = lit.includes(colour) ? "lit" : "dark";
    return h(
      "span",
      { class: state, role: "img", "aria-label": `${colour} ring ${state}`, "--paint": paint(colour) },
      swatch(colour),
    );
  });

export function rigConsole() {
  const [die, rings, display] = [
    h("div", { class: "led-die" }),
    h("div", { class: "leds" }),
    h("p", { class: "digits" }),
  ];
  const strip = h("div", { class: "strip" });
  const buzzer = h("span", { class: "buzzer", title: "Buzzer" }, icon("voice"));
  const long = h("input", { type: "checkbox" });

  /** @param {string} button */
  function press(button) {
    const seconds = long.checked ? LONG_PRESS_S : undefined;
    long.checked = false;
    act({ do: "press", button, seconds });
  }

  on("mock", () => {
    const { mock } = now;
    if (!mock) return;
    redraw(die, mock.die, () => ledDie(mock.die));
    redraw(rings, mock.rings, () => ringLeds(mock.rings));
    say(display, mock.display);
    buzzer.classList.toggle("lit", mock.buzzer);
    const bands = [...mock.strip, ...mock.strip.slice(-1)].map((rgb) => `rgb(${rgb.join(" ")})`);
    set(strip, { "--glow": bands.length ? `linear-gradient(90deg, ${bands})` : "none" });
  });

  return h(
    "div",
    { class: "console", role: "group", "aria-label": "The rig's console" },
    die,
    h("div", { class: "readout" }, h("div", { class: "row" }, display, buzzer), rings),
    h(
      "div",
      { class: "keys" },
      actButton({ class: "arcade roll", "aria-label": "Press Roll" }, "Roll", () => press("roll")),
      actButton({ class: "arcade", "aria-label": "Press Undo" }, "Undo", () => press("undo")),
      h("label", { class: "tick" }, long, "Long"),
    ),
    strip,
  );
}
