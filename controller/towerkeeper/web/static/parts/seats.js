/** The players, each with what they hold. Whose turn it is and who won are said in words as well. */

import { h, redraw } from "../dom.js";
import { lookOf } from "../games/looks.js";
import { now, on } from "../live.js";
import { seatPaint } from "./colours.js";
import { icon } from "./icons.js";
import { recentCalls } from "./recent-calls.js";

/** @import { State } from "../types.js" */

/** @param {State} state @param {string} name @param {number} index */
function seat(state, name, index) {
  const look = lookOf(state.game);
  const won = state.winners.includes(name);
  const playing = !state.over && look.playing(state).includes(name);
  const away = state.absent.includes(name);
  const result = state.over && (won ? "Won" : state.losers.includes(name) ? "Lost" : "Watched");
  const standing = away ? "Away" : result || (look.standing(state, name) ?? (playing && "To play"));
  return h(
    "li",
    {
      class: won ? "seat won" : away ? "seat away" : "seat",
      "aria-current": playing,
      "--paint": seatPaint(index),
    },
    h("span", { class: "token", "aria-hidden": true }, won ? icon("crown") : index + 1),
    h(
      "span",
      { class: "who" },
      h("bdi", { class: "name", title: name }, name),
      standing && h("small", {}, standing),
    ),
    look.holding(state, name),
    now.mock?.bots.includes(name) && h("small", { class: "bot" }, "bot"),
  );
}

export function seats() {
  const [tally, list] = [h("div", { class: "tally" }), h("ol")];
  on(["state", "mock"], () => {
    const { state } = now;
    if (!state) return;
    list.classList.toggle("crowded", state.players.length > 6);
    redraw(tally, state, () => lookOf(state.game).tally(state));
    redraw(list, [state, now.mock?.bots], () => state.players.map((name, index) => seat(state, name, index)));
  });
  return h("section", { class: "seats", "aria-label": "Players" }, tally, list, recentCalls());
}
