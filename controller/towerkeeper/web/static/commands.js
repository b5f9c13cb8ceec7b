/** Everything that changes the game goes through here, so that one intention makes one move. */

import { explain, post } from "./api.js";
import { h, set } from "./dom.js";
import { lookOf } from "./games/looks.js";
import { now, on } from "./live.js";
import { toast } from "./parts/toast.js";
import { blockWhen, markBlocked } from "./tap-guard.js";

/** @import { Attributes, Child } from "./dom.js" */
/** @import { Move } from "./types.js" */

// A tap this soon after the game changed was meant for the game as it stood: it is the second half of a
// double tap, or another phone got in first. Taps that cross on the network are refused by `after`.
const REACTION_MS = 400;

/** Each blocks the commands of one lane while it lasts. Most commands share the lane that has no name. */
const holds = /** @type {Set<{lane?: string}>} */ (new Set());

blockWhen(
  (control) =>
    control.matches(".order") &&
    (now.link !== "live" || [...holds].some(({ lane }) => lane === control.dataset.lane)),
);

/** @param {Promise<unknown>} until @param {string} [lane] */
async function hold(until, lane) {
  const entry = { lane };
  holds.add(entry);
  markBlocked();
  await until;
  holds.delete(entry);
  markBlocked();
}

const reaction = () => new Promise((done) => setTimeout(done, REACTION_MS));

on("link", markBlocked);
on("state", () => {
  const { state, before } = now;
  if (!state || !before || (lookOf(state.game).allAtOnce(state) && state.phase === before.phase)) return;
  if (state.moves !== before.moves || state.question?.id !== before.question?.id) hold(reaction());
});

/**
 * A button that is blocked, but keeps the focus, while a command is on its way or the table is out of touch.
 * @param {Attributes} attributes With a `data-lane`, it waits only for commands of that lane.
 * @param {Child} label
 * @param {() => Promise<unknown>} send
 */
export function orderButton(attributes, label, send) {
  const button = h("button", attributes, label);
  button.dataset.key ??= button.textContent ?? "";
  button.classList.add("order");
  const answered = () => send().catch((error) => toast(explain(error)));
  return set(button, {
    onclick: () => hold(answered().then(reaction), button.dataset.lane),
  });
}

/** Others may be moving too if all play at once, and that does not make a command stale. */
const seen = () => (now.state && lookOf(now.state.game).allAtOnce(now.state) ? undefined : now.state?.moves);

/** As one call, which one undo takes back. @param {Move[]} moves */
export const play = (...moves) =>
  moves.length > 1
    ? post("/api/calls", { moves, after: seen() })
    : post("/api/moves", { ...moves[0], after: seen() });

/** The big button for a call that is due. @param {{label: string, moves: Move[]}} call */
export const callButton = ({ label, moves }) =>
  orderButton({ class: "primary big" }, label, () => play(...moves));

/** Takes back the call that `undoes_earlier` names, and leaves those since. */
export const takeBackEarlier = () => post("/api/take-back", { after: seen(), earlier: true });

export const takeBack = () => post("/api/take-back", { after: now.state?.moves });
