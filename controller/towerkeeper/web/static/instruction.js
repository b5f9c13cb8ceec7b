/** What the page tells players to do. The service's prompts are worded for the rig, whose buttons differ. */

import { lookOf } from "./games/looks.js";

/** @import { State } from "./types.js" */

/** A sentence after the first that tells which of the rig's buttons to press. Here a button says what it does. */
const FOR_THE_RIG = /[.!?] [^.!?]*\b(?:press|hold) (?:Roll|Undo|both)\b[^.!?]*(?=[.!?])/gi;

/** @param {State} state */
export function instruction(state) {
  if (state.question) return state.question.text;
  if (state.over) return "Clear the table before the next game.";
  if (state.paused) return "Paused. Move or tidy what you like.";
  return (state.mismatch ?? lookOf(state.game).prompt(state)).replace(FOR_THE_RIG, "");
}
