/** The race's buttons. Fingers drum on them, so each keeps its place from before the start until after the end. */

import {
  die,
  h,
  orderButton,
  play,
  post,
  present,
  recall,
  redraw,
  refresh,
  remember,
  say,
  seatPaint,
  set,
  sheet,
} from "/static/kit.js";

/** @import { Power } from "./types.js" */

const FACES = [1, 2, 3, 4, 5, 6];

const cube = die();
const buttons = h("div");
const whose = h("select", { onchange: chooseHolder });
const pad = h("div", { class: "racer" }, buttons, h("label", {}, "Whose phone is this?", whose));
let [chosen] = recall("holder");
/** @type {Power} */
let race;

function chooseHolder() {
  chosen = present(race)[whose.selectedIndex - 1] ?? "";
  remember("holder", [chosen]);
  refresh();
}

/** Whose phone this is. Null for a screen that everyone shares. @param {Power} state */
const holder = (state) => (present(state).includes(chosen) ? chosen : null);

/** Those at the table who are in the race. @param {Power} state */
export const racers = (state) => present(state).filter((name) => !state.watching.includes(name));

/** @param {Power} state */
export const ownDice = (state) => state.options?.die === "box";

/** @param {Power} state @param {string} name */
const safe = (state, name) =>
  state.phase === "race" && name !== state.drinker && !state.rolling.includes(name);

/** @param {Power} state @param {string} name @returns {[label: string, ready: boolean]} */
function face(state, name) {
  const racing = state.phase === "race" && !state.paused;
  if (state.watching.includes(name)) return ["Watching", false];
  if (state.over) return [state.losers.includes(name) ? "Lost" : "Safe", false];
  if (name === state.drinker) return ["Finished", racing && !state.finished];
  if (safe(state, name)) return ["Safe", false];
  // If the answer is that the cup was empty, the last racer has lost already.
  return [ownDice(state) ? "Six!" : "Roll", racing && !(state.question && state.rolling.length === 1)];
}

/** @param {string} player */
async function press(player) {
  if (player === race.drinker) return play({ move: "finished" });
  const rolled = await post("/api/moves", { move: "roll", player, face: ownDice(race) ? 6 : undefined });
  cube.show(rolled.face, FACES);
  cube.tumble();
}

/** @param {Power} state @param {string} name @param {string} label @param {() => Promise<unknown>} send */
const seatButton = (state, name, label, send) =>
  orderButton(
    {
      "data-key": name,
      "data-lane": name,
      "aria-label": `${label}: ${name}`,
      "--paint": seatPaint(state.players.indexOf(name)),
    },
    [h("b", {}, label), " ", h("bdi", { class: "name" }, name)],
    send,
  );

/** One big button on a racer's own phone, or one for each on a shared screen. @param {Power} state */
export function racePad(state) {
  race = state;
  const [mine, all] = [holder(state), present(state)];
  const names = mine === null ? all : [mine];
  if (state.phase === "ready") cube.show(null, FACES);
  redraw(whose, all, () => ["Everyone's", ...all].map((name) => h("option", {}, name)));
  whose.selectedIndex = all.indexOf(chosen) + 1;
  const rolls = mine !== null && mine !== state.drinker && !ownDice(state);
  buttons.className = mine === null ? "everyone" : "mine";
  redraw(buttons, [state.players, names, rolls], () => [
    rolls && cube.element,
    ...names.map((name) => seatButton(state, name, "", () => press(name))),
  ]);
  for (const [nth, button] of [...buttons.querySelectorAll("button")].entries()) {
    const [label, ready] = face(state, names[nth]);
    set(button, { disabled: !ready, "aria-label": `${label}: ${names[nth]}` });
    say(button.children[0], label);
  }
  return pad;
}

/** The headline and the prompt, for whoever holds this phone. @param {Power} state */
export function raceWords(state) {
  const mine = holder(state);
  const left = `${state.rolling.length} still rolling.`;
  if (mine !== null && state.watching.includes(mine)) return ["You are watching", left];
  if (mine !== null && safe(state, mine)) return ["You are safe", left];
  if (mine !== state.drinker) return ["Roll a six!", left];
  return state.finished
    ? ["Finished", left]
    : ["Last cup", `${left} Tap Finished, or put the cup back empty.`];
}

const sure = sheet(
  "Skip the race?",
  h("p", {}, "The game ends, and nobody loses."),
  h(
    "div",
    { class: "row" },
    h("button", { class: "primary", onclick: () => sure.close() }, "No, race on"),
    orderButton({}, "Yes, skip it", () => play({ move: "skip" })),
  ),
);

export const skipButton = () =>
  h(
    "button",
    { "data-key": "skip", onclick: () => document.body.appendChild(sure).showModal() },
    "Skip the race",
  );
