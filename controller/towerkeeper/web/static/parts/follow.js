/** Follows one route while its card is on show, and posts the card's orders to it. */

import { explain, get, post } from "../api.js";
import { h, say } from "../dom.js";

const TICK_MS = 250;
const IDLE_MS = 3000;

/**
 * @template T
 * @param {string} path
 * @param {() => boolean} shown
 * @param {(answer: T) => unknown} draw Gives true while it wants every change at once.
 */
export function follow(path, shown, draw) {
  const trouble = h("p", { role: "alert", class: "notice bad", hidden: true });
  let [sent, dueAt] = [0, 0];

  /** @param {T} answer */
  function take(answer) {
    dueAt = draw(answer) ? 0 : performance.now() + IDLE_MS;
  }

  async function look() {
    if (!shown()) dueAt = 0;
    else if (performance.now() >= dueAt) {
      const before = sent;
      // Being out of touch is the whole page's to tell. An answer that an order overtook is stale.
      const answer = await get(path).catch(() => null);
      if (!answer) dueAt = performance.now() + IDLE_MS;
      else if (before === sent) take(answer);
    }
    setTimeout(look, TICK_MS);
  }

  /** Gives whether it was obeyed. @param {string} action @param {object} [fields] */
  async function send(action, fields) {
    sent += 1;
    say(trouble, "");
    await post(`${path}/${action}`, fields).then(take, (error) => say(trouble, explain(error)));
    sent += 1;
    trouble.hidden = !trouble.textContent;
    if (!trouble.hidden) trouble.scrollIntoView({ block: "nearest" });
    return trouble.hidden;
  }

  setTimeout(look);
  return { trouble, send };
}

/** @param {string} label @param {() => unknown} onclick */
export const button = (label, onclick, primary = false, key = label) =>
  h("button", { type: "button", class: primary && "primary", "data-key": key, onclick }, label);
