/** The look of a game that the page knows nothing about: blocks, and its state's own figures. */

import { h, phrase, range, s } from "../dom.js";
import { seatPaint } from "../parts/colours.js";

/** @import { Child } from "../dom.js" */
/** @import { Face } from "../parts/die.js" */
/** @import { Tower } from "../parts/tower-drawing.js" */
/** @import { Piece, State } from "../types.js" */

/**
 * @template {State} S
 * @typedef {object} Look
 * @property {string} blurb
 * @property {string} blind What the sensors cannot see.
 * @property {string} firstByDefault
 * @property {Record<string, string>} pieces The options that say how many pieces a box has, with their labels.
 * @property {boolean} rocks
 * @property {boolean} findsLoser The game ends with a loser rather than with a winner.
 * @property {number} reach How many of the drawing's units a spot's x of 1 is.
 * @property {() => Tower} poster
 * @property {(state: S) => Piece[]} guess Where pieces might stand, on a real table.
 * @property {(state: S, pieces: Piece[]) => Tower} tower
 * @property {(state: S) => Element | null} sideshow It takes the stage in place of the tower.
 * @property {(state: S) => Element | null} pad It takes the seats' place, and stays put whatever is asked or called.
 * @property {(state: S) => string} title
 * @property {(state: S) => string} headline
 * @property {(state: S) => string} prompt
 * @property {(state: S) => Child} emblem It stands where the die would.
 * @property {(state: S) => Face} face
 * @property {(state: S) => Face[]} faces None if the game has no die of the rig's.
 * @property {(state: S) => string[]} playing
 * @property {(state: S) => boolean} allAtOnce Nobody waits for a turn, so one player's move holds up nobody else's.
 * @property {(state: S, name: string) => string | null} standing
 * @property {(state: S, name: string) => Child} holding
 * @property {(state: S) => Child} tally
 * @property {(state: S, next: HTMLElement[]) => Child} actions
 * @property {(state: S, standing: number) => {piece?: string, ring?: string}} inHand What a tap on the
 *   virtual table places, when so many pieces stand on it.
 */

const BLOCK = 34;
const MOST_BLOCKS = 40;

/** The players who are at the table. @param {State} state */
export const present = ({ players, absent }) => players.filter((name) => !absent.includes(name));

/** @param {number} figure @param {string} label */
export const figure = (figure, label) => h("p", {}, h("b", {}, figure), " ", label);

/** @param {number} count @param {string} kind @returns {Piece[]} */
export const stackOf = (count, kind) => range(count).map((level) => ({ id: level, kind, x: 0, y: 0, level }));

/** @param {Piece[]} pieces @returns {Tower} */
function blocks(pieces) {
  const block = (/** @type {number} */ level) =>
    s("rect", { x: -62, y: -BLOCK, width: 124, height: BLOCK - 2, rx: 7, fill: seatPaint(level) });
  const sprites = pieces.map(({ id, x }, level) => ({
    id: `block-${id}`,
    x: 62 * x + (level % 2 ? 5 : -5),
    y: 2 - BLOCK * level,
    loose: true,
    draw: () => block(level),
  }));
  return { sprites, height: BLOCK * pieces.length };
}

/** The fields that a game's rules add to every state's. @param {State} state */
function extras(state) {
  const shared = [
    "moves",
    "height",
    "face",
    "players",
    "winners",
    "losers",
    "options",
    "question",
    "call",
    "by_hand",
    "series",
    "steadiness",
    "recap",
  ];
  return Object.entries(state).filter(([name]) => !shared.includes(name));
}

/** @type {Look<State>} */
export const plain = {
  blurb: "A game from a plug-in.",
  blind: "The sensors weigh the tower. They cannot see where a piece is.",
  firstByDefault: "As the game decides",
  pieces: {},
  rocks: false,
  findsLoser: false,
  reach: 62,
  poster: () => blocks(stackOf(7, "block")),
  guess: (state) => stackOf(Math.min(state.height, MOST_BLOCKS), "block"),
  tower: (_, pieces) => blocks(pieces),
  sideshow: () => null,
  pad: () => null,
  title: (state) => state.title,
  headline: (state) => (state.turn_known ? state.turn : "Play on"),
  // The headline has the name already.
  prompt: ({ prompt, turn }) =>
    prompt.startsWith(`${turn}, `)
      ? prompt.slice(turn.length + 2).replace(/./, (first) => first.toUpperCase())
      : prompt,
  emblem: () => null,
  face: (state) => state.face,
  faces: (state) => (state.face === null ? [] : [state.face]),
  playing: (state) => (state.turn_known ? [state.turn] : []),
  allAtOnce: () => false,
  standing: () => null,
  holding: (state, name) =>
    extras(state).flatMap(([field, scores]) =>
      typeof Object(scores)[name] === "number" && !Array.isArray(scores) && typeof scores === "object"
        ? h("b", { class: "pile", title: phrase(field) }, Object(scores)[name])
        : [],
    ),
  tally: (state) =>
    extras(state).flatMap(([name, value]) =>
      typeof value === "number" ? figure(value, phrase(name).toLowerCase()) : [],
    ),
  actions: (_, next) => next,
  inHand: () => ({}),
};
