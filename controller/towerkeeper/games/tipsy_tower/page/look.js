/** Tipsy Tower: four rings on a rocking bowl, under a big top. */

import { figure, h, paint, plain, ROCKER_RADIUS, range, s, shape } from "/static/kit.js";

/** @import { Piece, Sprite, Tower } from "/static/kit.js" */
/** @import { Tipsy } from "./types.js" */

const RING_RADII = [122, 104, 86, 68];
const RING_RISE = 66;
const LOWEST_RING = -68;
// How flat a ring looks from where we sit.
const PERSPECTIVE = 0.15;
const GOLDEN_ANGLE = 2.4;
const PAWN = "M-9 0q0-5 4-6l2-11-9-8 2-3 8 5h4l8-5 2 3-9 8 2 11q4 1 4 6zM0-36a6 6 0 1 0 .01 0z";

/** @param {number} level */
const ringY = (level) => LOWEST_RING - level * RING_RISE;

const pawn = () => s("path", { d: PAWN, class: "pawn" });

const bowl = () => [
  s("path", { d: `M-102-50A${ROCKER_RADIUS} ${ROCKER_RADIUS} 0 0 0 102-50z`, fill: "#ff7468" }),
  s("path", { d: `M102-50A${ROCKER_RADIUS} ${ROCKER_RADIUS} 0 0 1 0 0Q58-14 70-50z`, class: "shade" }),
];

/** @param {string} colour @param {number} level @param {boolean} wanted */
function ring(colour, level, wanted) {
  const rx = RING_RADII[level];
  const ry = rx * PERSPECTIVE;
  const rim = `M${-rx} 0v17a${rx} ${ry} 0 0 0 ${2 * rx} 0v-17z`;
  const pointer = (/** @type {number} */ side) =>
    s(
      "g",
      { transform: `scale(${side} 1) translate(${rx + 10} 6)` },
      s("path", { d: "M0 0l20-13v26z", class: "pointer" }),
    );
  return [
    s("path", { d: rim, fill: paint(colour), class: wanted ? "wanted" : null, "--paint": paint(colour) }),
    s("path", { d: rim, class: "shade" }),
    s("ellipse", { rx, ry, fill: paint(colour) }),
    s("ellipse", { rx: rx * 0.5, ry: ry * 0.5, class: "shade" }),
    s("path", {
      d: shape(colour),
      transform: `translate(${-12 - 3.2 * colour.length} ${ry + 8}) scale(.5)`,
      class: "ink",
    }),
    s("text", { x: 4, y: ry + 12.5, class: "ink ring-name" }, colour),
    ...(wanted ? [pointer(1), pointer(-1)] : []),
  ];
}

/** @param {number} level */
function column(level) {
  const [foot, top] = [40 - 5 * level, 35 - 5 * level];
  const side = `L${top}-${RING_RISE}`;
  return [
    s("path", { d: `M${-foot} 0a${foot} 6 0 0 0 ${2 * foot} 0${side}H${-top}z`, fill: "#fff6e5" }),
    s("path", { d: `M${0.45 * foot} 5L${foot} 0${side}H${0.45 * top}z`, class: "shade" }),
    s("path", { d: "M-9 5v-15a7 7 0 0 1 14 0v16z", fill: "#31286b" }),
  ];
}

const bigTop = () => [
  s("path", {
    d: "M0-44v-24l26 8-26 8",
    fill: "#ffd23f",
    stroke: "#ffd23f",
    "stroke-width": 3,
    "stroke-linejoin": "round",
  }),
  s("path", { d: "M-40 0Q-12-18 0-46 12-18 40 0 0 12-40 0z", fill: "#ff7468" }),
  s("path", { d: "M-26 3.5Q-8-16 0-46-3-16-9 6zM26 3.5Q8-16 0-46 3-16 9 6z", fill: "#fff6e5" }),
];

/** @param {Piece} piece @returns {Sprite} */
function standing({ id, x, y, level }) {
  const out = (0.84 * RING_RADII[level]) / (Math.hypot(x, y) || 1);
  return { id: `pawn-${id}`, x: x * out, y: ringY(level) - y * out * PERSPECTIVE, loose: true, draw: pawn };
}

/** @param {string[]} rings @param {Piece[]} pawns @param {unknown} wanted @returns {Tower} */
function tower(rings, pawns, wanted) {
  const storeys = rings.flatMap((colour, level) => {
    const here = pawns.filter((piece) => piece.level === level).sort((a, b) => b.y - a.y);
    const y = ringY(level);
    return [
      {
        id: `ring-${level}`,
        y,
        data: [colour, colour === wanted],
        draw: () => ring(colour, level, colour === wanted),
      },
      ...here.filter((piece) => piece.y > 0).map(standing),
      { id: `column-${level}`, y, draw: () => column(level) },
      ...here.filter((piece) => piece.y <= 0).map(standing),
    ];
  });
  const top = { id: "big-top", y: ringY(rings.length) + 10, draw: bigTop };
  return { sprites: [{ id: "bowl", draw: bowl }, ...storeys, top], height: 390 };
}

/** Spreads pawns evenly, since nothing tells where they are. @param {number} count @returns {Piece[]} */
const scattered = (count) =>
  range(count).map((id) => {
    const angle = -0.6 - id * GOLDEN_ANGLE;
    return { id, kind: "pawn", x: Math.cos(angle), y: Math.sin(angle), level: id % RING_RADII.length };
  });

/** @param {Tipsy} state */
const wantedRing = (state) => state.rings.find((colour) => state.phase === "place" && colour === state.face);

/** @type {import("/static/kit.js").Look<Tipsy>} */
export const look = {
  ...plain,
  blurb: "Roll a colour, stand a pawn on its ring, and hold your breath.",
  blind: "The sensors count pawns. They cannot see which ring a pawn is on.",
  firstByDefault: "The first seat",
  pieces: { pawns: "Pawns you have" },
  rocks: true,
  reach: RING_RADII[0],
  poster: () => tower(["blue", "green", "purple", "yellow"], scattered(9), null),
  guess: (state) => scattered(state.on_tower),
  tower: (state, pieces) => tower(state.rings, pieces, wantedRing(state)),
  face: (state) => (state.phase === "roll" ? null : state.face),
  faces: (state) => (state.options?.die === "box" ? [] : state.rings),
  holding: (state, name) => [
    h(
      "span",
      { class: "pawns", "aria-hidden": true },
      range(state.piles[name]).map(() => s("svg", { viewBox: "-13 -38 26 40" }, pawn())),
    ),
    h("b", { class: "pile" }, state.piles[name], h("span", { class: "unseen" }, " pawns")),
  ],
  tally: (state) => figure(state.on_tower, "on the tower"),
  inHand: (state) => ({ piece: "pawn", ring: wantedRing(state) }),
};
