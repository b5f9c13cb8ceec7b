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
  const option = (/** @type {{value: T, label: Child}} */ { value, label }) =>
    h(
      "label",
      {},
      h("input", { type: "radio", name, checked: value === chosen, onchange: () => choose(value) }),
      h("span", { class: "face" }, label),
    );
  // Chromium 87 lays a fieldset that is itself a grid out in one column.
  return h("fieldset", {}, h("legend", {}, legend), h("div", { class: kind }, options.map(option)));
}
