/** The tower from above. A tap puts a piece there; so do the arrow keys and Enter. */

import { clamp, h, last, redraw, s, set } from "../dom.js";
import { now, on } from "../live.js";
import { paint } from "../parts/colours.js";
import { placeAt } from "./acts.js";

/** @import { Picture, Piece } from "../types.js" */

// The pad shows a little more than the spots from -1 to 1.
const EDGE = 1.2;
const STEP = 0.2;
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** @param {Piece} piece */
function fromAbove({ kind, x, y, colour, turn_degrees = 0 }) {
  const half = kind.endsWith("tile") ? 0.84 : kind.endsWith("die") ? 0.22 : kind === "pawn" ? 0.1 : 0.5;
  const rx = /tile|die/.test(kind) ? 0.08 : half;
  const transform = `translate(${x} ${-y}) rotate(${turn_degrees})`;
  const box = { x: -half, y: -half, width: 2 * half, height: 2 * half, rx, transform };
  return s("rect", { ...box, fill: paint(colour ?? ""), class: half > 0.4 ? "piece broad" : "piece" });
}

/** Of a stack, only the top shows. @param {Picture} table */
function visible({ pieces, rings }) {
  const top = last(pieces)?.level ?? 0;
  return rings ? pieces : pieces.filter(({ level }) => level === top);
}

export function pad() {
  const [pieces, aim] = [s("g"), s("path", { class: "aim", d: "M-.2 0h.4M0-.2v.4" })];
  const downhill = s("path", { class: "downhill" });
  const viewBox = `${-EDGE} ${-EDGE} ${2 * EDGE} ${2 * EDGE}`;
  const drawing = s("svg", { viewBox, "aria-hidden": true }, pieces, downhill, aim);
  let [x, y] = [0, 0];

  on("mock", () => {
    const table = now.mock?.table;
    if (!table) return;
    redraw(pieces, [visible(table), table.rings], () => [
      s("path", { d: "M-1 0H1M0-1V1M0-1a1 1 0 1 0 .001 0", class: "guide" }),
      s("circle", { r: 0.45, class: "foot" }),
      ...(table.rings ?? []).map(({ colour, radius }) =>
        s("circle", { r: radius, stroke: paint(colour), class: "hoop" }),
      ),
      ...visible(table).map(fromAbove),
    ]);
    const length = Math.min(table.tilt_degrees / now.tipDegrees, 1.1).toFixed(2);
    const d = table.tilt_degrees > 1 ? `M0 0H${length}m-.12-.12 .12.12-.12.12` : null;
    set(downhill, { d, transform: `rotate(${-Math.round(table.lean_degrees)})` });
  });

  /** @param {KeyboardEvent} press */
  function onkeydown(press) {
    const arrow = ARROWS[press.key];
    if (!arrow) return;
    press.preventDefault();
    [x, y] = [x + STEP * arrow[0], y + STEP * arrow[1]].map((far) => clamp(far, -1, 1));
    set(aim, { transform: `translate(${x} ${-y})` });
  }

  /** @param {MouseEvent} click */
  function onclick(click) {
    if (click.detail === 0) return placeAt(click, x, y);
    const point = new DOMPoint(click.clientX, click.clientY).matrixTransform(
      drawing.getScreenCTM()?.inverse(),
    );
    placeAt(click, point.x, -point.y);
  }

  const label = "The tower from above: place a piece here. Arrow keys aim";
  return h("button", { class: "pad", "aria-label": label, title: label, onclick, onkeydown }, drawing);
}
