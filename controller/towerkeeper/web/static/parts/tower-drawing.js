/** A tower on its plate, made of sprites that drop in, lift away or fall off. */

import { animate, fill, redraw, s, set } from "../dom.js";

/** @import { Child } from "../dom.js" */

/**
 * Later sprites are in front. The origin is the middle of the plate, and up is negative.
 * @typedef {object} Sprite
 * @property {string} id
 * @property {number} [x]
 * @property {number} [y]
 * @property {boolean} [loose] It is a playing piece, and so comes and goes in plain sight.
 * @property {unknown} [data] Whatever `draw` depends on.
 * @property {() => Child} draw
 */

/** @typedef {{sprites: Sprite[], height: number}} Tower */

/** Of the curve that a rocking base rolls on. */
export const ROCKER_RADIUS = 130;
const HEADROOM = 385;
const CLOSEST_ZOOM = 1.45;

/** @param {SVGElement} body */
const dropIn = (body) =>
  animate(
    body,
    [
      { transform: "translateY(-46px)", opacity: 0, easing: "ease-in" },
      { transform: "translateY(0) scale(1.08, .9)", opacity: 1, offset: 0.7 },
      { transform: "none" },
    ],
    { duration: 320 },
  );

/** @param {SVGElement} body */
const liftAway = (body) =>
  animate(body, [{}, { transform: "translateY(-70px)", opacity: 0 }], { duration: 350 });

/** @param {SVGElement} body @param {Sprite} sprite */
function fallOff(body, { x = 0, y = 0 }) {
  const side = Math.sign(x) || 1;
  const reach = side * (190 + 50 * Math.random()) - x;
  /** @param {number} far @param {number} down @param {number} turn */
  const at = (far, down, turn) => `translate(${far * reach}px, ${down}px) rotate(${side * turn}deg)`;
  const frames = [
    { transform: at(0, 0, 0), easing: "ease-out" },
    { transform: at(0.25, -22, 70), offset: 0.12, easing: "ease-in" },
    { transform: at(0.7, 38 - y, 300), offset: 0.38, easing: "ease-out" },
    { transform: at(0.87, 10 - y, 390), offset: 0.48, easing: "ease-in" },
    { transform: at(1, 38 - y, 450), offset: 0.58, opacity: 1 },
    { transform: at(1, 38 - y, 450), opacity: 0 },
  ];
  return animate(body, frames, { duration: 2000 + 400 * Math.random() });
}

const plate = () => [
  s("ellipse", { cy: 46, rx: 150, ry: 17, class: "shadow" }),
  s("path", { d: "M-34 10h68l8 22q34 2 34 12a76 9 0 0 1-152 0q0-10 34-12z", fill: "#31286b" }),
  s("path", { d: "M-112 0v8a112 15 0 0 0 224 0v-8z", fill: "#8d86c9" }),
  s("ellipse", { rx: 112, ry: 15, fill: "#d9d4f5" }),
];

export function scene() {
  const tower = s("g", { class: "tower" });
  const lying = s("g", { class: "lying" });
  const camera = s("g", { class: "camera" }, plate(), tower, lying);
  const element = s("svg", { class: "scene", viewBox: "-190 -395 380 470", role: "img" }, camera);
  /** @type {Map<string, {sprite: Sprite, place: SVGElement, body: SVGElement}>} */
  let standing = new Map();

  return {
    element,
    /**
     * @param {Tower} next
     * @param {"placed" | "fell"} [how] Why pieces came or went. Without it they just appear.
     */
    show({ sprites, height }, how) {
      const gone = standing;
      standing = new Map();
      /** @type {SVGElement | null} */
      let inFront = null;
      for (const sprite of [...sprites].reverse()) {
        const old = gone.get(sprite.id);
        const body = old?.body ?? s("g");
        /** @type {SVGElement} */
        const place = old?.place ?? tower.insertBefore(s("g", {}, body), inFront);
        set(place, { transform: `translate(${sprite.x ?? 0} ${sprite.y ?? 0})` });
        redraw(body, sprite.data, sprite.draw);
        if (how && sprite.loose && !old) dropIn(body);
        gone.delete(sprite.id);
        standing.set(sprite.id, { sprite, place, body });
        inFront = place;
      }
      for (const { sprite, place, body } of gone.values()) {
        if (how && sprite.loose)
          (how === "fell" ? fallOff : liftAway)(body, sprite).then(() => place.remove());
        else place.remove();
      }
      set(camera, { "--zoom": Math.min(CLOSEST_ZOOM, HEADROOM / height).toFixed(2) });
    },
    /** Strews the playing pieces among these along the front of the plate. @param {Sprite[]} sprites */
    litter(sprites) {
      const strewn = (/** @type {Sprite} */ { draw }, /** @type {number} */ nth) =>
        s("g", { transform: `translate(${72 * Math.cos(2.4 * nth)} 10) rotate(12) scale(.8)` }, draw());
      fill(lying, sprites.filter(({ loose }) => loose).map(strewn));
    },
    /** How far from the tower's axis a click was. @param {MouseEvent} click */
    across: (click) =>
      new DOMPoint(click.clientX, click.clientY).matrixTransform(tower.getScreenCTM()?.inverse()).x,
    /** @param {number} tilt @param {number} direction Both in degrees. @param {boolean} rocks */
    lean(tilt, direction, rocks) {
      // A lean towards the viewer would not show at all, so most directions are turned side-on.
      const angle = Math.round(5 * tilt * Math.tanh(3 * Math.cos((direction * Math.PI) / 180))) / 5;
      const radius = rocks ? ROCKER_RADIUS : 0;
      set(tower, {
        "--angle": `${angle}deg`,
        "--rolled": `${(radius * angle * Math.PI) / 180}px`,
        "--radius": `${radius}px`,
      });
    },
  };
}

/** A game's tower as an ornament. @param {{poster: () => Tower, rocks: boolean}} look */
export function miniature({ poster, rocks }) {
  const picture = scene();
  picture.show(poster());
  picture.lean(rocks ? -7 : 0, 0, rocks);
  return set(picture.element, { "aria-hidden": true, role: null });
}
