/** A dialog with a title and a way out. */

import { h } from "../dom.js";
import { icon } from "./icons.js";

/** @import { Child } from "../dom.js" */

/** @typedef {HTMLElement & {showModal: () => void, close: () => void}} Sheet */

/** Safari before 15.4 has no dialogs. The style sheet makes one that is `open` cover the page. */
const STAND_IN = {
  /** @this {HTMLElement} */
  showModal() {
    this.toggleAttribute("open", true);
    this.querySelector("button")?.focus();
  },
  /** @this {HTMLElement} */
  close() {
    this.toggleAttribute("open", false);
  },
};

/** @param {string} title @param {...Child} content @returns {Sheet} */
export function sheet(title, ...content) {
  const close = h(
    "button",
    { class: "quiet", "aria-label": "Close", onclick: () => dialog.close() },
    icon("close"),
  );
  /** @type {Sheet} */
  const dialog = h(
    "dialog",
    {
      role: "dialog",
      "aria-label": title,
      // A tap beside it closes it, but not the second half of the double tap that opened it.
      onclick: (tap) => tap.target === dialog && tap.detail < 2 && dialog.close(),
    },
    h("div", { class: "sheet" }, h("div", { class: "heading" }, h("h2", {}, title), close), ...content),
  );
  return "HTMLDialogElement" in window ? dialog : Object.assign(dialog, STAND_IN);
}

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) /** @type {Sheet} */ (dialog).close();
}
