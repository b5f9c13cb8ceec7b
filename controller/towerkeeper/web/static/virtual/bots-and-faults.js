/** Bots, faults, and the rarer things that people do to a table. */

import { h, phrase, redraw, set } from "../dom.js";
import { now, on } from "../live.js";
import { sheet } from "../parts/dialog.js";
import { act, actButton } from "./acts.js";

/** These have buttons of their own, or mean nothing without figures. */
const ELSEWHERE = [
  "place",
  "lift",
  "knock",
  "bump",
  "pick-up",
  "load",
  "wait",
  "press",
  "fault",
  "repair",
  "bots",
];

/** An act that is not here, such as a plug-in's, goes by its own name. */
const WORDS = new Map(
  Object.entries({
    touch: "Poke the tower",
    rest: "Rest a hand on it",
    hold: "Hold a piece, and hesitate",
    fumble: "Fumble a piece",
    drop: "Drop a piece on the plate",
    "lean-on": "Lean on the table",
    bass: "Turn up the bass",
    "roll-dice": "Roll dice beside it",
    "move-rig": "Drag the rig",
    warm: "Let the sensors drift",
    restless: "Fidget",
    tip: "Tip it over slowly",
    lean: "Leave it leaning",
    hop: "Drop a die one storey",
    "wet-coaster": "Lift a cup with a wet coaster",
    pour: "Top up a cup",
    "put-back": "Put the last cup back",
  }),
);

export function bots() {
  const seats = h("div", { class: "stack" });
  const boxes = () => [...seats.querySelectorAll("input")];
  const send = () => act({ do: "bots", seats: boxes().flatMap((box) => (box.checked ? box.value : [])) });
  /** @param {boolean} checked */
  const all = (checked) => () => {
    for (const box of boxes()) box.checked = checked;
    send();
    dialog.close();
  };
  const dialog = sheet(
    "Bots",
    h("p", { class: "muted" }, "A bot plays its seat with the buttons and its hands, as you do."),
    h(
      "div",
      { class: "row" },
      actButton({ class: "primary" }, "Bots play every seat", all(true)),
      actButton({}, "No bots", all(false)),
    ),
    seats,
  );
  const open = () => {
    const taken = now.mock?.bots ?? [];
    const box = (/** @type {string} */ name) =>
      h(
        "label",
        { class: "tick" },
        h("input", { type: "checkbox", value: name, checked: taken.includes(name), onchange: send }),
        h("span", { class: "name" }, name),
      );
    seats.replaceChildren(...(now.state?.players ?? []).map(box));
    dialog.showModal();
  };
  return [h("button", { onclick: open }, "Bots…"), dialog];
}

export function faultsDialog() {
  const [acts, faults] = [h("div", { class: "row" }), h("select")];
  const heading = h("h3", {}, "Try to fool the referee");
  /** @param {Record<string, unknown>} fields */
  const run = (fields) => {
    dialog.close();
    act(fields);
  };
  const dialog = sheet(
    "Mischief",
    heading,
    acts,
    h("label", { class: "field" }, "Break something", faults),
    h(
      "div",
      { class: "row" },
      actButton({}, "Inject the fault", () => run({ do: "fault", name: faults.value })),
    ),
  );
  on("mock", () => {
    const { acts: names = [], all_faults = {} } = now.mock ?? {};
    set(heading, { hidden: !names.length });
    redraw(acts, names, () =>
      names
        .filter((name) => !ELSEWHERE.includes(name))
        .map((name) =>
          actButton({ class: "small" }, WORDS.get(name) ?? phrase(name), () => run({ do: name })),
        ),
    );
    redraw(faults, all_faults, () =>
      Object.entries(all_faults).map(([name, what]) => h("option", { value: name }, `${name}: ${what}`)),
    );
  });
  return [h("button", { onclick: () => dialog.showModal() }, "Mischief…"), dialog];
}
