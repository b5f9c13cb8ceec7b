/** One of a few, as a row of chips: real radio buttons underneath. */

import { h } from "../dom.js";

/** @import { Child } from "../dom.js" */

let groups = 0;

/**
 * @template T
 * @param {string} legend
 * @param {{value: T, label: Child}[]} options
 * @param {T} chosen
 * @param {(value: T) => void} choose
 */
export function choice(legend, options, chosen, choose, kind = "chips") {
  const name = `choice-${groups++}`;
  return h(
    "fieldset",
    { class: kind },
    h("legend", {}, legend),
    options.map(({ value, label }) =>
      h(
        "label",
        {},
        h("input", { type: "radio", name, checked: value === chosen, onchange: () => choose(value) }),
        h("span", { class: "face" }, label),
      ),
    ),
  );
}
