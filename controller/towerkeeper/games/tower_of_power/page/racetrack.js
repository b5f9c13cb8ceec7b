/** The race as the room sees it: on the empty stage, a die for each racer and a cup for whoever has it. */

import { animate, h, newCall, pips, redraw, s, seatPaint, set } from "/static/kit.js";
import { racers } from "./race.js";

/** @import { Power } from "./types.js" */

const track = h("ul", { class: "track", "aria-label": "The race" });

/** @param {number | null} face */
const flatDie = (face) => [
  s("rect", { x: -46, y: -46, width: 92, height: 92, rx: 20, class: "body" }),
  s("g", { class: "ink" }, face ? pips(face) : s("text", { y: 15, class: "count" }, "?")),
];

/** @param {boolean} finished */
const cup = (finished) => [
  s("path", { d: finished ? "M-27 30h54l-2 14h-50z" : "M-34-26h68l-9 70h-50z", fill: "#ffb627" }),
  s("path", { d: "M-37-44h74l-12 88h-50z", class: "glass" }),
];

/** @param {Power} state @param {string} name @returns {[mood: string, words: string]} */
function fortune({ over, phase, losers, drinker, finished, rolling }, name) {
  if (over) return losers.includes(name) ? ["out", "Lost"] : ["safe", "Safe"];
  if (name === drinker) return ["cup", finished ? "Finished" : "Last cup"];
  if (phase === "ready") return ["", "Ready"];
  return rolling.includes(name) ? ["", "Rolling"] : ["safe", "Six! Safe"];
}

/** @param {string} name @param {number} seat */
const lane = (name, seat) =>
  h(
    "li",
    { "--paint": seatPaint(seat) },
    s("svg", { viewBox: "-50 -50 100 100", "aria-hidden": true }),
    h("bdi", { class: "name" }, name),
    h("small"),
  );

/** @param {Power} state */
export function racetrack(state) {
  const { drinker, finished } = state;
  const players = racers(state);
  redraw(track, [state.players, players], () =>
    players.map((name) => lane(name, state.players.indexOf(name))),
  );
  const across = Math.min(4, Math.ceil(players.length / (players.length > 4 ? 2 : 1)));
  set(track, { "--across": across, "--down": Math.ceil(players.length / across) });
  for (const [seat, name] of players.entries()) {
    const [picture, , status] = track.children[seat].children;
    const [mood, words] = fortune(state, name);
    track.children[seat].className = mood;
    status.textContent = words;
    // A state keeps only the last face, and only its call says whose that was.
    const rolled = newCall()?.text.startsWith(`${name} rolled `);
    const face = rolled ? Number(state.face) : words === "Six! Safe" ? 6 : null;
    if (name === drinker) redraw(picture, finished, () => cup(finished));
    else if (face || !picture.firstChild || state.call?.kind === "undo" || state.phase === "ready")
      redraw(picture, face, () => flatDie(face));
    if (rolled)
      animate(picture, [{ transform: "rotate(-360deg) scale(.6)" }, { transform: "rotate(0) scale(1)" }], {
        duration: 350,
        easing: "ease-out",
      });
  }
  return track;
}
