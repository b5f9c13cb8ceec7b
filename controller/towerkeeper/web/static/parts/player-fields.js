/** The players' names, in seat order, and who begins. A seat that is left blank plays under its placeholder. */

import { fill, h, last, redraw, set } from "../dom.js";
import { seatPaint } from "./colours.js";
import { icon } from "./icons.js";
import { alike, nameField, TAKEN, tidied } from "./name-field.js";

/** @typedef {{typed: string, spare?: boolean}} Seat Enter adds a spare one, which plays only once it has a name. */

/** @param {number} index */
const placeholder = (index) => `Player ${index + 1}`;

/** @param {string[]} known @param {() => void} done Enter was pressed with no name left to type. */
export function playerFields(known, done) {
  /** @type {Seat[]} */
  const seats = known.map((name, index) => ({ typed: name === placeholder(index) ? "" : name }));
  while (!known.length && seats.length < 2) seats.push({ typed: "" });
  /** @type {Seat | undefined} */
  let beginner;
  let [fewest, most, byDefault] = [1, 1, ""];
  const list = h("ol", { class: "roster" });
  const add = h("button", { onclick: () => addSeat() }, icon("plus"), "Add a player");
  const first = h("select", { onchange: chooseFirst });
  const inputs = () => [...list.querySelectorAll("input")];
  // Seats beyond the game's limit are kept, for when someone only looks at a smaller game.
  const shown = () => seats.slice(0, most);
  const playing = () => shown().filter(({ typed, spare }, index) => typed || !spare || index < fewest);
  const names = () => playing().map(({ typed }, index) => typed || placeholder(index));

  function chooseFirst() {
    beginner = playing()[first.selectedIndex - 1];
  }

  function offerFirst() {
    const labels = [byDefault, ...names()];
    redraw(first, labels, () => labels.map((label) => h("option", {}, label)));
    first.selectedIndex = beginner ? playing().indexOf(beginner) + 1 : 0;
  }

  function addSeat(spare = false) {
    const waiting = last(seats);
    if (waiting?.spare && !waiting.typed) seats.pop();
    seats.push({ typed: "", spare });
    draw();
    inputs().pop()?.focus();
  }

  /** @param {number} index */
  function onward(index) {
    if (inputs()[index + 1]) inputs()[index + 1].focus();
    else if (seats[index].typed && seats.length < most) addSeat(true);
    else done();
  }

  /** @param {Seat} seat @param {number} index */
  function row(seat, index) {
    const input = nameField({
      value: seat.typed,
      placeholder: seat.spare ? "Anyone else?" : placeholder(index),
      "aria-label": placeholder(index),
      enterkeyhint: "next",
      oninput: () => {
        seat.typed = tidied(input.value);
        offerFirst();
      },
      onkeydown: (key) => {
        if (key.key !== "Enter" || key.isComposing) return;
        key.preventDefault(); // Or the key would go on to press whatever takes the focus.
        onward(index);
      },
    });
    const onclick = () => {
      seats.splice(index, 1);
      draw();
      inputs()[Math.max(0, index - 1)].focus();
    };
    // The key tells one person's cross from that of the next, who moves up into the same place.
    const cross = {
      class: "quiet",
      "aria-label": `Remove player ${index + 1}`,
      "data-key": seats.length,
      onclick,
    };
    return h(
      "li",
      {},
      h("span", { class: "token", "--paint": seatPaint(index), "aria-hidden": true }, index + 1),
      input,
      shown().length > fewest && h("button", cross, icon("close")),
    );
  }

  function draw() {
    while (seats.length < fewest) seats.push({ typed: "" });
    fill(list, shown().map(row));
    set(add, { hidden: seats.length >= most });
    offerFirst();
  }

  return {
    element: h("div", { class: "stack" }, list, add, h("label", { class: "field" }, "Who begins", first)),
    /** @param {[number, number]} limits @param {string} unchosen Who begins if nobody is chosen. */
    limit(limits, unchosen) {
      [fewest, most, byDefault] = [...limits, unchosen];
      draw();
    },
    /** The fields of a `start`; or null, having pointed at a name that is taken. */
    checked() {
      const players = names();
      const valid = playing().every((seat, index) => {
        const input = inputs()[seats.indexOf(seat)];
        input.setCustomValidity(
          players.slice(0, index).some((name) => alike(name, players[index])) ? TAKEN : "",
        );
        return input.reportValidity();
      });
      return valid ? { players, first: players[first.selectedIndex - 1] } : null;
    },
  };
}
