/** Teeter Tower: tiles on dice on tiles. */

import {
  callButton,
  figure,
  h,
  orderButton,
  paint,
  phrase,
  pips,
  plain,
  play,
  range,
  s,
} from "/static/kit.js";
import { DRAW, fitCheck } from "./fit.js";

/** @import { Piece, Sprite, Tower } from "/static/kit.js" */
/** @import { Teeter } from "./types.js" */

const TILE_HALF = 70;
const DIE = 30;
const TILE_THICKNESS = 8;
const BASE = 46;
const STOREY = DIE + TILE_THICKNESS;
const COLOURS = ["red", "yellow", "blue"];

/** @param {Piece} piece */
const colourOf = ({ kind, colour }) => (kind.startsWith("capstone") ? "var(--gold)" : paint(colour ?? ""));

/** @param {Piece} piece */
function tile(piece) {
  const turn = ((piece.turn_degrees ?? 0) * Math.PI) / 180;
  const [near, far] = [Math.cos(turn), Math.sin(turn)].map((share) => 2 * TILE_HALF * share);
  const edge = { x: -(near + far) / 2, y: -TILE_THICKNESS, height: TILE_THICKNESS, rx: 3 };
  return [
    s("rect", { ...edge, width: near + far, fill: colourOf(piece) }),
    s("rect", { ...edge, width: far, class: "shade" }),
    s("rect", { ...edge, width: near + far, height: 2.5, rx: 1.2, class: "shine" }),
  ];
}

/** @param {Piece} piece */
function die(piece) {
  const star = s("path", { d: "M0-33l9 21 24 3-18 15 6 24-21-12-21 12 6-24-18-15 24-3z" });
  return s(
    "g",
    { transform: `translate(0 ${-DIE / 2}) scale(${DIE / 100})` },
    s("rect", { x: -50, y: -50, width: 100, height: 100, rx: 20, fill: colourOf(piece), class: "outlined" }),
    s("g", { class: "ink" }, piece.kind === "capstone-die" ? star : pips(piece.number ?? 0)),
  );
}

const base = () => [
  s("rect", { x: -32, y: -BASE, width: 64, height: BASE + 4, rx: 6, fill: "#e9b273" }),
  s("rect", { x: 12, y: -BASE, width: 20, height: BASE + 4, rx: 6, class: "shade" }),
];

/** @param {Piece[]} pieces @returns {Tower} */
function tower(pieces) {
  /** @type {Sprite[]} */
  const sprites = [...pieces]
    .sort((a, b) => b.y - a.y)
    .map((piece) => {
      const flat = piece.kind.endsWith("tile");
      const y = -BASE - piece.level * STOREY - (flat ? 0 : TILE_THICKNESS);
      const draw = () => (flat ? tile : die)(piece);
      return { id: `${piece.kind}-${piece.id}`, x: piece.x * TILE_HALF, y, loose: true, draw };
    });
  const storeys = Math.max(0, ...pieces.map(({ level }) => level + 1));
  return { sprites: [{ id: "base", draw: base }, ...sprites], height: BASE + (storeys + 1) * STOREY };
}

/**
 * With made-up colours and numbers: the scale only counts.
 * @param {number[]} stack @returns {Piece[]}
 */
const stacked = (stack) =>
  stack.flatMap((dice, level) => [
    { id: level, kind: "tile", x: 0.08 * Math.sin(2.2 * level), y: 0, level },
    ...range(dice).map((nth) => ({
      id: `${level}-${nth}`,
      kind: "die",
      x: [-0.24, 0.24, -0.7, 0.7][nth] * (level % 2 ? -1 : 1),
      y: 0,
      level,
      colour: COLOURS[(level + nth) % COLOURS.length],
      number: ((5 * level + 2 * nth + 2) % 6) + 1,
    })),
  ]);

/** @param {Teeter} state */
function guess({ stack, phase, winners, losers, bag }) {
  if (losers.length && bag) return stacked(stack.slice(0, -2));
  const crown = winners.length || phase === "settle" ? 2 : Number(phase === "capstone-die");
  const capstone = ["capstone-tile", "capstone-die"].slice(0, crown);
  return [...stacked(stack), ...capstone.map((kind) => ({ id: 0, kind, x: 0, y: 0, level: stack.length }))];
}

/** @param {number} dice */
const bag = (dice) =>
  s(
    "svg",
    { viewBox: "-50 -52 100 104", "aria-hidden": true },
    s("path", {
      d: "M-14-26-24-46q8 5 13-2 11 7 22 0 5 7 13 2L14-26Q46-2 46 26q0 24-46 24t-46-24q0-28 32-52z",
      fill: "#c085ff",
    }),
    s("path", { d: "M14-26Q46-2 46 26q0 24-46 24 48-14 14-76z", class: "shade" }),
    s("rect", { x: -19, y: -31, width: 38, height: 8, rx: 4, fill: "var(--gold)" }),
    s("text", { y: 30, class: "ink count" }, dice),
  );

/** @param {number} value @param {number} max @param {string} label */
const meter = (value, max, label) =>
  h("div", {}, figure(value, label), h("progress", { value, max, "aria-label": label }));

/** @type {import("/static/kit.js").Look<Teeter>} */
export const look = {
  ...plain,
  blurb: "Together, stack tiles on dice up to the capstone. Drop no die.",
  blind: "The scale counts tiles and dice. It cannot see their numbers, colours or spaces.",
  firstByDefault: "The first seat",
  pieces: { dice: "Dice you have" },
  reach: TILE_HALF,
  poster: () => tower(stacked([3, 2, 4, 2, 3, 2, 1])),
  guess,
  tower: (_, pieces) => tower(pieces),
  title: (state) => `${state.title} · ${phrase(String(state.options?.difficulty))}`,
  prompt(state) {
    const dice = state.phase === "dice" && state.stack[state.stack.length - 1];
    if (!dice || (!state.bag && state.stack.length < state.tiles_goal)) return plain.prompt(state);
    return dice < DRAW && state.bag ? "Add more dice, or pass the bag." : "Pass the bag.";
  },
  emblem: (state) => bag(state.bag),
  tally: (state) => [
    meter(state.stack.length, state.tiles_goal, `of ${state.tiles_goal} tiles`),
    meter(state.bag, Number(state.options?.dice), "dice in the bag"),
  ],
  actions: ({ phase, by_hand }, next) => [
    ...next,
    // The first call is among `next` already.
    ...by_hand
      .slice(1)
      .filter(({ moves }) => moves[0].move === "pass")
      .map(callButton),
    phase === "tile" && orderButton({}, "Nothing fits: redraw", () => play({ move: "redraw" })),
    (phase === "tile" || phase === "dice") &&
      h("button", { "data-key": "fit", onclick: fitCheck }, "Does it fit?"),
  ],
  inHand(state, standing) {
    const { phase, mismatch } = state;
    const lifted = mismatch ? guess(state)[standing] : undefined;
    return { piece: lifted?.kind ?? (phase === "tile" || phase.startsWith("capstone") ? phase : "die") };
  },
};
