/** What this device's key may do. The service decides; this only spares a guest the buttons that would fail. */

import { get } from "../api.js";
import { now, on } from "../live.js";

/** @typedef {{keyed: boolean, owner: boolean}} Access */

/** @type {[HTMLElement, keyof Access][]} */
const guarded = [];
/** @type {Access} */
let access = { keyed: false, owner: false };

function show() {
  for (const [element, need] of guarded) element.hidden = !access[need];
}

/** @template {HTMLElement} E @param {keyof Access} need @param {E} element */
export function shownIf(need, element) {
  guarded.push([element, need]);
  show();
  return element;
}

/** @template {HTMLElement} E @param {E} element */
export const ownersOnly = (element) => shownIf("owner", element);

on("link", async () => {
  if (now.link !== "live") return;
  // Being out of touch is the whole page's to tell.
  access = await get("/api/access").catch(() => access);
  show();
});
