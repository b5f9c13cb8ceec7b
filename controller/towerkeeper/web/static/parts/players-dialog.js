/** The house moves: a seat is passed by, people leave and join, and a turn goes to whom it belongs. */

import { get, post } from "../api.js";
import { orderButton, play } from "../commands.js";
import { h, redraw, set } from "../dom.js";
import { present } from "../games/plain.js";
import { now, on } from "../live.js";
import { seatPaint } from "./colours.js";
import { closeDialogs, sheet } from "./dialog.js";
import { icon } from "./icons.js";
import { alike, nameField, TAKEN, tidied } from "./name-field.js";

/** @import { Game, Move, State } from "../types.js" */

/** @param {string} label @param {string} name @param {Move} move @param {boolean} disabled */
const offer = (label, name, move, disabled = false) =>
  orderButton({ "aria-label": `${label}: ${name}`, disabled }, label, () => play(move).then(closeDialogs));

/** @param {State} state @param {Game} game */
const seats = (state, game) =>
  state.players.map((player, seat) => {
    const away = state.absent.includes(player);
    const needed = present(state).length <= game.players[0];
    return h(
      "li",
      { class: away && "away" },
      h("span", { class: "token", "--paint": seatPaint(seat), "aria-hidden": true }, seat + 1),
      h("bdi", { class: "name" }, player),
      player === state.turn
        ? offer("Skip turn", player, { move: "next" }, present(state).length === 1)
        : offer("Their turn", player, { move: "amend", turn: player }, away),
      away
        ? offer("Is back", player, { move: "join", player })
        : offer("Leaves", player, { move: "leave", player }, needed),
    );
  });

/** @param {State} state */
const whoPlayed = (state) =>
  present(state).map((player) =>
    orderButton({ "aria-label": `It was ${player}` }, h("bdi", { class: "name" }, player), () =>
      post("/api/reassign", { player, after: now.state?.moves }).then(closeDialogs),
    ),
  );

function newcomer() {
  const input = nameField({ placeholder: "A new player", "aria-label": "A new player" });
  async function join() {
    const typed = tidied(input.value);
    const known = now.state?.players.find((name) => alike(name, typed));
    const here = known !== undefined && !now.state?.absent.includes(known);
    input.setCustomValidity(here ? TAKEN : typed ? "" : "Type their name.");
    if (!input.reportValidity()) return;
    await play({ move: "join", player: known ?? typed });
    input.value = "";
    closeDialogs();
  }
  const button = orderButton({}, "Joins", join);
  set(input, { onkeydown: (key) => key.key === "Enter" && !key.isComposing && button.click() });
  return h("div", { class: "entry" }, input, button);
}

export function playersDialog() {
  const [list, joining] = [h("ol", { class: "seat-list" }), newcomer()];
  const really = h("div", { class: "row" });
  const mixUp = h(
    "div",
    { class: "stack" },
    h("h3", {}, "It was someone else's turn"),
    h("p", { class: "muted" }, "Who really played last? The turn is put down to them."),
    really,
  );
  const dialog = sheet("Players", list, joining, mixUp);
  const button = h("button", { onclick: () => dialog.showModal() }, icon("people"), "Players");
  /** @type {Game[]} */
  let games = [];

  function draw() {
    const { state } = now;
    const game = games.find(({ name, house }) => house && name === state?.game);
    button.hidden = !game;
    if (!state || !game) return;
    button.disabled = state.over;
    joining.hidden = state.players.length >= game.players[1];
    mixUp.hidden = present(state).length < 2;
    redraw(really, present(state), () => whoPlayed(state));
    redraw(list, [state.game, state.players, state.absent, state.turn], () => seats(state, game));
  }

  on("state", draw);
  on("link", async () => {
    if (now.link !== "live") return;
    ({ games } = await get("/api/games").catch(() => ({ games })));
    draw();
  });
  return [button, dialog];
}
