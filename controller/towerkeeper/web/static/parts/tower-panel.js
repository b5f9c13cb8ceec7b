/** The tower under its spotlight, as it stands and leans, with the gauges. */

import { counted, h, redraw, say, set } from "../dom.js";
import { lookOf } from "../games/looks.js";
import { newCall, now, on } from "../live.js";
import { placeAt } from "../virtual/acts.js";
import { gauge } from "./gauge.js";
import { scene } from "./tower-drawing.js";

export function towerPanel() {
  const view = scene();
  const blind = h("p", { class: "blind" });
  const paused = h("p", { class: "paused", hidden: true }, "Paused");
  const sideshow = h("div", { class: "sideshow" });
  const floor = h("div", { class: "floor" }, view.element, gauge(), sideshow, paused);
  let drawn = "";

  /** On the virtual table the pieces are where they truly are. On a real one they are only counted. */
  const truth = () => (now.mock?.table?.game === now.state?.game ? now.mock?.table : null);

  /** @param {boolean} fell */
  function draw(fell) {
    const { state } = now;
    if (!state) return;
    const look = lookOf(state.game);
    const pieces = truth()?.pieces ?? look.guess(state);
    const lying = truth()?.on_plate ?? [];
    const key = JSON.stringify([pieces, lying, state]);
    if (key === drawn) return;
    // One at a time and on the lowest level, since what has fallen stands on nothing.
    view.litter(lying.flatMap((piece) => look.tower(state, [{ ...piece, level: 0 }]).sprites));
    view.show(look.tower(state, pieces), now.before || truth() ? (fell ? "fell" : "placed") : undefined);
    set(view.element, { "aria-label": `The tower, with ${counted(pieces.length, "piece")} on it` });
    drawn = key;
  }

  on("state", () => {
    const { state } = now;
    if (!state) return;
    draw(newCall()?.kind === "fell");
    const act = lookOf(state.game).sideshow(state);
    redraw(sideshow, !act, () => act);
    floor.classList.toggle("upstaged", act !== null);
    paused.hidden = !state.paused;
    say(blind, lookOf(state.game).blind);
  });
  on("mock", () => {
    draw(Boolean(truth()?.falling.length));
    document.body.classList.toggle("playable", Boolean(truth()));
  });
  on("reading", () => {
    const { tilt_degrees, lean_degrees } = truth() ?? now.reading;
    if (now.state) view.lean(tilt_degrees ?? 0, lean_degrees, lookOf(now.state.game).rocks);
  });
  view.element.addEventListener("click", (click) => {
    if (!truth() || !now.state) return;
    const { reach, rocks } = lookOf(now.state.game);
    const x = view.across(click) / reach;
    // On a ring, the side that faces us.
    if (Math.abs(x) < 1.3) placeAt(click, x, rocks ? -Math.sqrt(Math.max(0, 1 - x * x)) : 0);
  });
  return h("section", { class: "stage", "aria-label": "The tower" }, floor, blind);
}
