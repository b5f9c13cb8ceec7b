/** Tower of Power: four cups and three coasters, and then the race. */

import { figure, plain, range, s, stackOf } from "/static/kit.js";
import { drinkName } from "./drink-name.js";
import { ownDice, racePad, raceWords, skipButton } from "./race.js";
import { racetrack } from "./racetrack.js";

/** @import { Piece, Sprite, Tower } from "/static/kit.js" */
/** @import { Power } from "./types.js" */

const CUPS = [
  { height: 112, rim: 46, foot: 36, drink: "#ffb627" },
  { height: 88, rim: 39, foot: 29, drink: "#ff6f91" },
  { height: 68, rim: 32, foot: 24, drink: "#4fe3c1" },
  { height: 46, rim: 22, foot: 16, drink: "#c085ff" },
];
const COASTER = { height: 9, half: 56 };
const ROUNDS = ["Build it up", "Take it down", "The race"];
const LEVELS = 7;
const LABEL_LETTERS = 12;

/** @param {number} level */
const cupAt = (level) => CUPS[Math.floor(level / 2)];

/** @param {string} kind @param {number} level */
const heightOf = (kind, level) => (kind === "coaster" ? COASTER.height : cupAt(level).height);

/** @param {number} level */
const kindAt = (level) => (level % 2 ? "coaster" : "cup");

/** @param {number} level @param {number} share How full. */
function outline(level, share = 1) {
  const { height, rim, foot } = cupAt(level);
  const half = foot + (rim - foot) * share;
  return `M${-half} ${-height * share}L${-foot} -6q1 6 7 6H${foot - 7}q6 0 7-6L${half} ${-height * share}z`;
}

/** @param {Record<string, string>} style */
const coaster = (style) =>
  s("rect", {
    x: -COASTER.half,
    y: -COASTER.height,
    width: 2 * COASTER.half,
    height: COASTER.height,
    rx: 4,
    ...style,
  });

/** @param {number} level @param {string} name */
function cup(level, name) {
  const { height, rim, foot, drink } = cupAt(level);
  const bubbles = range(5 - level / 2).map((nth) =>
    s("circle", {
      cx: foot * 0.6 * Math.sin(2.4 * nth + 1),
      cy: -height * (0.16 + 0.13 * nth),
      r: 2.6,
      class: "shine",
    }),
  );
  const letters = [...name];
  const short = letters.length > LABEL_LETTERS ? `${letters.slice(0, LABEL_LETTERS - 1).join("")}…` : name;
  return [
    s("path", { d: outline(level, 0.86), fill: "#fff6e5" }),
    s("path", { d: outline(level, level ? 0.83 : 0.72), fill: drink }),
    ...bubbles,
    s("path", { d: outline(level), class: "glass" }),
    s("path", { d: `M${9 - rim} ${10 - height}L${9 - foot} -14`, class: "glint" }),
    s("text", { x: 64, y: 5 - height / 2, class: "label" }, short),
  ];
}

/** @param {string[]} drinks @param {Piece[]} pieces @param {number} planned @returns {Tower} */
function tower(drinks, pieces, planned) {
  let y = 3;
  /** @type {Sprite[]} */
  const sprites = range(Math.max(planned, pieces.length)).map((level) => {
    const piece = /** @type {Piece | undefined} */ (pieces[level]);
    const kind = piece?.kind ?? kindAt(level);
    const foot = y;
    y -= heightOf(kind, level);
    if (!piece) {
      const ghost = () =>
        kind === "cup" ? s("path", { d: outline(level), class: "ghost" }) : coaster({ class: "ghost" });
      return { id: `ghost-${level}`, y: foot, draw: ghost };
    }
    const draw = () => (kind === "cup" ? cup(level, drinks[level]) : coaster({ fill: "#e9b273" }));
    return {
      id: `${kind}-${piece.id}`,
      x: piece.x * COASTER.half,
      y: foot,
      loose: true,
      data: drinks[level],
      draw,
    };
  });
  return { sprites, height: 365 };
}

/** @param {number} count */
const levels = (count) => stackOf(count, "").map((piece) => ({ ...piece, kind: kindAt(piece.level) }));

/** @type {import("/static/kit.js").Look<Power>} */
export const look = {
  ...plain,
  blurb: "Sixes build the cups up, sixes take them down. Any drink will do.",
  blind: "The scale weighs each level. It cannot see what is in a cup.",
  firstByDefault: "By lot",
  findsLoser: true,
  reach: COASTER.half,
  poster: () => tower(Array(LEVELS).fill(""), levels(LEVELS), 0),
  guess: (state) => levels(state.phase === "rebuild" ? 0 : state.levels),
  tower: (state, pieces) =>
    tower(state.drinks, pieces, state.round === 1 && state.phase !== "rebuild" ? LEVELS : state.levels),
  sideshow: (state) => (state.round === 3 ? racetrack(state) : null),
  title: (state) => (state.turn_known ? `${state.title} · ${ROUNDS[state.round - 1]}` : state.title),
  pad: (state) => (state.round === 3 ? racePad(state) : null),
  headline: (state) =>
    state.phase === "race" ? raceWords(state)[0] : state.turn_known ? state.turn : ROUNDS[state.round - 1],
  prompt(state) {
    if (state.phase === "race") return raceWords(state)[1];
    if (state.phase === "rebuild") return `Build the tower back up to level ${state.levels}.`;
    return state.phase === "ready" ? "Start the race when everyone is ready." : plain.prompt(state);
  },
  faces: (state) => (ownDice(state) || state.round === 3 ? [] : [1, 2, 3, 4, 5, 6]),
  allAtOnce: (state) => state.phase === "race",
  holding: () => null,
  tally: (state) => [figure(state.round, "of 3 rounds"), figure(state.levels, `of ${LEVELS} levels`)],
  actions(state, next) {
    if (state.round === 3) return [...(state.phase === "ready" ? next : []), skipButton()];
    // By hand has a button for each player who may have taken the beer.
    if (!state.turn_known && state.round === 2 && state.levels === 1) return [];
    return state.phase === "build" && kindAt(state.levels) === "cup" ? [drinkName(state), ...next] : next;
  },
  inHand: () => ({ piece: "level" }),
};
