/** The race: each player rolls on their own phone, or beside their name on a shared one. */

import { die, fill, h, orderButton, play, post, recall, remember } from "/static/kit.js";

/** @import { Power } from "./types.js" */

const FACES = [1, 2, 3, 4, 5, 6];

const cube = die();
let [holder] = recall("holder");
cube.show(null, FACES);

/**
 * No `after`: racers roll in any order, so another's roll must not make this one stale.
 * @param {Power} state @param {string} player
 */
async function roll(state, player) {
  const face = state.options?.die === "box" ? 6 : undefined;
  const rolled = await post("/api/moves", { move: "roll", player, face });
  cube.show(rolled.face, FACES);
  cube.tumble();
}

/** @param {Power} state @param {string} name @param {import("/static/kit.js").Attributes} attributes */
function button(state, name, attributes) {
  const ownDice = state.options?.die === "box";
  const own = { "data-key": name, "data-lane": state.phase === "race" && name, ...attributes };
  /** @param {string} label @param {() => Promise<unknown>} send */
  const offer = (label, send) => orderButton({ ...own, "aria-label": `${label}: ${name}` }, label, send);
  if (state.paused || state.question) return null;
  if (state.phase === "roll" && ownDice)
    return offer("Six!", () => play({ move: "roll", player: name, face: 6 }));
  if (state.phase !== "race") return null;
  if (state.rolling.includes(name)) return offer(ownDice ? "Six!" : "Roll", () => roll(state, name));
  return name === state.drinker && !state.finished
    ? offer("Finished", () => post("/api/moves", { move: "finished" }))
    : null;
}

/** @param {Power} state @param {string} name */
export const seatButton = (state, name) => button(state, name, { class: "small" });

/** @param {Power} state */
export function ownDie(state) {
  if (state.phase === "ready") cube.show(null, FACES);
  const mine = h("div", { class: "mine" });
  const draw = () =>
    fill(
      mine,
      state.phase === "race" && state.options?.die !== "box" && holder !== state.drinker && cube.element,
      button(state, holder, { class: "primary big" }),
    );
  const choose = h(
    "select",
    {
      "data-key": "holder",
      onchange: () => {
        holder = state.players[choose.selectedIndex - 1] ?? "";
        remember("holder", [holder]);
        draw();
      },
    },
    ["Everyone's", ...state.players].map((name, index) =>
      h("option", { selected: index > 0 && name === holder }, name),
    ),
  );
  draw();
  return h("div", { class: "racer" }, mine, h("label", { class: "field" }, "Whose phone is this?", choose));
}
