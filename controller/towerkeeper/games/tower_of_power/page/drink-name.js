/** Whoever builds a cup chooses what is in it. */

import { explain, h, nameField, now, on, orderButton, post, set, tidied, toast } from "/static/kit.js";

/** @import { Power } from "./types.js" */

const input = nameField({ placeholder: "Name the drink", "aria-label": "Name the drink" });
const button = orderButton({}, "Name it", send);
const element = h("div", { class: "entry" }, input, button);
/** The level that the field is for. */
let level = 0;

async function send() {
  const drink = tidied(input.value);
  input.value = "";
  if (drink) await post("/api/moves", { move: "named", level, drink });
}

set(input, { onkeydown: (key) => key.key === "Enter" && !key.isComposing && button.click() });

// Nobody taps a button with a full cup in their hands, so the cup's going on sends the name.
on("state", () => {
  const { levels, phase } = /** @type {Partial<Power>} */ (now.state ?? {});
  if (levels === level) send().catch((error) => toast(explain(error)));
  else if (phase !== "build" && phase !== "rebuild") input.value = "";
});

/** @param {Power} state */
export function drinkName(state) {
  level = state.levels + 1;
  return element;
}
