/** A fall again: weight and tilt under a cursor that runs across them, and the reasons for the call. */

import { counted, fill, h, last, say, set, stillness } from "../dom.js";
import { now } from "../live.js";
import { fixed, lineChart } from "./chart.js";

/** @import { Fall } from "../types.js" */

const SPEED = 0.8;
const hours = new Intl.DateTimeFormat(undefined, { hour: "numeric", minute: "numeric" });

/** @param {Fall} fall */
function whose({ player, count, time }) {
  const when = hours.format(1000 * time);
  if (count === null) return [`At ${when}. The game has not counted it.`];
  return [player && [h("bdi", {}, player), "'s fall, "], `${counted(count, "piece")}, at ${when}.`].flat();
}

export function replay() {
  const [weight, tilt] = [lineChart("Weight", " g", 4), lineChart("Tilt", "°", 4)];
  const why = h("p", { class: "why" });
  const caption = h("p", { class: "whose" });
  const clock = h("b");
  const slider = h("input", { type: "range", step: 0.02, oninput: scrub });
  const control = h("label", { class: "scrub" }, "Time", slider, clock);
  /** @type {Fall | null} */
  let shown = null;
  let frame = 0;

  function scrub() {
    cancelAnimationFrame(frame);
    seek(slider.valueAsNumber);
  }

  /** @param {number} seconds From the fall. */
  function seek(seconds) {
    const { at, points } = shown ?? { at: 0, points: [] };
    const point = points.find(([time]) => time - at >= seconds) ?? last(points);
    const share = (seconds - +slider.min) / (+slider.max - +slider.min);
    weight.read(point?.[1] ?? null, share);
    tilt.read(point?.[2] ?? null, share);
    slider.value = String(seconds);
    say(clock, `${fixed(seconds)} s`);
  }

  /** @param {number} began */
  function run(began) {
    const seconds = +slider.min + (SPEED * (performance.now() - began)) / 1000;
    seek(Math.min(seconds, +slider.max));
    if (seconds < +slider.max) frame = requestAnimationFrame(() => run(began));
  }

  return {
    element: h(
      "div",
      { class: "replay" },
      caption,
      h("div", { class: "plots" }, weight.element, tilt.element),
      control,
      why,
    ),
    /** @param {Fall} fall */
    show(fall) {
      shown = fall;
      fill(caption, whose(fall));
      const times = fall.points.map(([time]) => time - fall.at);
      const [from, to] = [Math.min(-1, ...times), Math.max(0.5, ...times)];
      /** @type {[number, string][]} */
      const labels = [
        [from, `${fixed(from)} s`],
        [0, "▲ fall"],
      ];
      weight.draw(
        fall.points.map(([, grams], index) => [times[index], grams]),
        { from, to, labels },
      );
      tilt.draw(
        fall.points.map(([, , degrees], index) => [times[index], degrees]),
        { from, to, labels, tip: now.tipDegrees },
      );
      set(slider, { min: from.toFixed(2), max: to.toFixed(2) });
      fill(why, h("b", {}, fall.sure ? "Why it was called: " : "Why it asked: "), fall.why.join(" "));
      cancelAnimationFrame(frame);
      if (stillness()) seek(0);
      else run(performance.now());
    },
  };
}
