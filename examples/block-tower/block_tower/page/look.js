/** The tower from the side: the ends of one storey's blocks, then the long sides of the next. */

import { figure, range, s } from "/static/kit.js";

const BLOCKS = 54;
const SLOTS = [-0.6, 0, 0.6];
const WIDTH = 36;
const HEIGHT = 20;

/** Places count along each storey, from the bottom up. */
function blockAt(place) {
  const [level, slot] = [Math.floor(place / 3), SLOTS[place % 3]];
  return { id: place, kind: "block", level, x: level % 2 ? 0 : slot, y: level % 2 ? slot : 0 };
}

/** The scale cannot tell which blocks were taken, so these are the outer ones, from the bottom up. */
function guess({ moved, phase }) {
  const places = range(BLOCKS + moved);
  const gone = places.filter((place) => place % 3 !== 1).slice(0, moved + (phase === "stack" ? 1 : 0));
  return places.filter((place) => !gone.includes(place)).map(blockAt);
}

function sprite({ id, x, y, level }) {
  const width = (level % 2 ? 3 * WIDTH : WIDTH) - 2;
  // A long side is darker the further back it lies.
  const fill = level % 2 ? `hsl(32, 58%, ${52 - 22 * y}%)` : "hsl(38, 72%, 74%)";
  const draw = () => s("rect", { class: "block", x: -width / 2, y: -HEIGHT, width, height: HEIGHT - 1, rx: 2, fill });
  return { id: `block-${id}`, x: (x / SLOTS[2]) * WIDTH, y: -HEIGHT * level, loose: true, draw };
}

const tower = (pieces) => ({
  sprites: [...pieces].sort((a, b) => b.y - a.y).map(sprite),
  height: HEIGHT * Math.max(0, ...pieces.map(({ level }) => level + 1)),
});

export const look = {
  blurb: "Take a block from below, put it on top, and do not be the one.",
  blind: "The sensors weigh the tower. They cannot see which block was taken.",
  findsLoser: true,
  poster: () => tower(guess({ moved: 5 })),
  guess,
  tower: (_, pieces) => tower(pieces),
  tally: (state) => [figure(state.height, "storeys"), figure(state.moved, "moved")],
};
