/** The virtual table's only way to act. It moves mock hardware: the drivers and the detector make the calls. */

import { explain, post } from "../api.js";
import { animate, clamp, h } from "../dom.js";
import { lookOf } from "../games/looks.js";
import { now } from "../live.js";
import { toast } from "../parts/toast.js";

/** @import { Attributes, Child } from "../dom.js" */

/** @param {Record<string, unknown>} fields */
export const act = (fields) => post("/api/mock", fields).catch((error) => toast(explain(error)));

/** @param {MouseEvent} click */
const doubled = (click) => click.detail > 1;

/** @param {Attributes} attributes @param {Child} label @param {() => unknown} run */
export const actButton = (attributes, label, run) =>
  h("button", { ...attributes, onclick: (click) => doubled(click) || run() }, label);

export const inHand = () =>
  now.state ? lookOf(now.state.game).inHand(now.state, now.mock?.table?.pieces.length ?? 0) : {};

/** The hand takes a moment to come, so the tap is answered at once. @param {MouseEvent} click */
async function ripple({ clientX, clientY }) {
  const ring = h("div", { class: "ripple", "--x": `${clientX}px`, "--y": `${clientY}px` });
  await animate(document.body.appendChild(ring), [{ transform: "scale(.2)" }, { opacity: 0 }], {
    duration: 600,
  });
  ring.remove();
}

/** @param {MouseEvent} click @param {number} x @param {number} y */
export function placeAt(click, x, y) {
  if (doubled(click)) return;
  if (click.detail) ripple(click);
  act({ do: "place", ...inHand(), spot: { x: clamp(x, -1, 1), y: clamp(y, -1, 1) } });
}
