/** The players' names, in seat order. A seat that is left blank plays under its placeholder. */

import { fill, h, set } from "../dom.js";
import { seatPaint } from "./colours.js";
import { icon } from "./icons.js";

const LONGEST_NAME = 64;

/** @param {number} seat */
const placeholder = (seat) => `Player ${seat + 1}`;

/** @param {string[]} known @param {(names: string[]) => void} changed */
export function roster(known, changed) {
  const typed = known.length ? known.map((name, seat) => (name === placeholder(seat) ? "" : name)) : ["", ""];
  let [fewest, most] = [1, 1];
  const list = h("ol", { class: "roster" });
  const add = h("button", { onclick: addSeat }, icon("plus"), "Add a player");
  const inputs = () => [...list.querySelectorAll("input")];
  // Seats beyond the game's limit are kept, for when someone only looks at a smaller game.
  const names = () => typed.slice(0, most).map((name, seat) => name.trim() || placeholder(seat));

  function addSeat() {
    typed.push("");
    draw();
    inputs().pop()?.focus();
  }

  /** @param {number} seat */
  function row(seat) {
    const input = h("input", {
      value: typed[seat],
      placeholder: placeholder(seat),
      "aria-label": placeholder(seat),
      maxlength: LONGEST_NAME,
      autocomplete: "off",
      oninput: () => {
        typed[seat] = input.value.replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, " ");
        changed(names());
      },
    });
    const onclick = () => {
      typed.splice(seat, 1);
      draw();
      inputs()[Math.max(0, seat - 1)].focus();
    };
    return h(
      "li",
      {},
      h("span", { class: "token", "--paint": seatPaint(seat), "aria-hidden": true }, seat + 1),
      input,
      names().length > fewest &&
        h("button", { class: "quiet", "aria-label": `Remove player ${seat + 1}`, onclick }, icon("close")),
    );
  }

  function draw() {
    while (typed.length < fewest) typed.push("");
    fill(
      list,
      names().map((_, seat) => row(seat)),
    );
    set(add, { hidden: typed.length >= most });
    changed(names());
  }

  return {
    element: h("div", { class: "stack" }, list, add),
    /** @param {number} low @param {number} high */
    limit(low, high) {
      [fewest, most] = [low, high];
      draw();
    },
    /** The names; or null, having pointed at one that is taken. */
    checked() {
      const all = names();
      const valid = inputs().every((input, seat) => {
        input.setCustomValidity(all.indexOf(all[seat]) < seat ? "Someone else has this name." : "");
        return input.reportValidity();
      });
      return valid ? all : null;
    },
  };
}
