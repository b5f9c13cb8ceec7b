/** One of a few, as a row of chips: real radio buttons underneath. */

import { explain } from "../api.js";
import { h } from "../dom.js";
import { toast } from "./toast.js";

/** @import { Child } from "../dom.js" */

let groups = 0;

/**
 * @template T
 * @param {string} legend
 * @param {{value: T, label: Child}[]} options
 * @param {T} chosen
 * @param {(value: T) => unknown} choose If it fails, or gives false, the earlier choice comes back.
 */
export function choice(legend, options, chosen, choose, kind = "chips") {
  const name = `choice-${groups++}`;
  let standing = chosen;
  const inputs = options.map(({ value }) =>
    h("input", { type: "radio", name, checked: value === chosen, onchange: () => change(value) }),
  );

  /** @param {T} value */
  async function change(value) {
    try {
      if ((await choose(value)) !== false) standing = value;
    } catch (error) {
      toast(explain(error));
    }
    for (const [nth, input] of inputs.entries()) input.checked = options[nth].value === standing;
  }

  const chips = options.map(({ label }, nth) =>
    h("label", {}, inputs[nth], h("span", { class: "face" }, label)),
  );
  // Chromium 87 lays a fieldset that is itself a grid out in one column.
  return h("fieldset", {}, h("legend", {}, legend), h("div", { class: kind }, chips));
}
