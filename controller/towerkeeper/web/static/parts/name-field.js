/** Names, as people type them. */

import { h } from "../dom.js";

export const TAKEN = "Someone else has this name.";

const LONGEST = 64;
const reader = new Intl.Collator("en", { sensitivity: "accent" });

/** @param {string} typed */
export const tidied = (typed) => typed.replace(/[\p{Cc}\s]+/gu, " ").trim();

/** Whether people would take them for one name, as they would "Ann" and "ann". @param {string} one @param {string} other */
export const alike = (one, other) => reader.compare(tidied(one), tidied(other)) === 0;

/** @param {import("../dom.js").Attributes} attributes */
export function nameField(attributes) {
  const input = h("input", { maxlength: LONGEST, autocomplete: "off", dir: "auto", ...attributes });
  input.addEventListener("input", () => input.setCustomValidity(""));
  return input;
}
