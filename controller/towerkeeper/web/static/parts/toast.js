/** A line at the foot of the page that says why something did not happen. */

import { fill, h } from "../dom.js";

const SHOWN_MS = 5000;

export const toasts = h("div", { class: "toasts", role: "alert" });
let timer = 0;

/** An open dialog covers all that is outside it, and hides that from screen readers too. */
function bringToFront() {
  const front = document.querySelector("dialog[open]") ?? document.body;
  if (toasts.parentNode !== front) front.append(toasts);
}

addEventListener("close", bringToFront, true);

/** @param {string} text */
export function toast(text) {
  clearTimeout(timer);
  bringToFront();
  fill(toasts, h("p", {}, text));
  timer = setTimeout(() => fill(toasts), SHOWN_MS);
}
