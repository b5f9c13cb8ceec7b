/** The calls that players corrected, each with its plot and its file. */

import { explain, get } from "../api.js";
import { fill, h, last, phrase, redraw } from "../dom.js";
import { now } from "../live.js";
import { fixed, lineChart } from "./chart.js";
import { follow } from "./follow.js";

/** @import { Point } from "../types.js" */

/** @typedef {{event: string, at: number, grams: number, confidence: number, why: string}} Told */
/** @typedef {{id: string, game: string, title: string, time: number | null, call: string | null, events: Told[], correction: string[], problem: string | null}} Dispute */

const PATH = "/api/disputes";
const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {Point[]} points @param {Told[]} events */
function plots(points, events) {
  if (!points.length) return h("p", { class: "muted" }, "It has no plot. `towerkeeper plot` draws its file.");
  const [from, to] = [points[0][0], last(points)?.[0] ?? 0];
  const at = events[0]?.at ?? to;
  /** @type {[number, string][]} */
  const labels = [
    [from, `${fixed(from - at)} s`],
    [at, events.length ? "▲ call" : "now"],
  ];
  const [weight, tilt] = [lineChart("Weight", " g", 4), lineChart("Tilt", "°", 4)];
  weight.draw(
    points.map(([time, grams]) => [time, grams]),
    { from, to, labels },
  );
  tilt.draw(
    points.map(([time, , degrees]) => [time, degrees]),
    { from, to, labels, tip: now.tipDegrees },
  );
  return [weight.element, tilt.element];
}

/** @param {Told} told */
const reason = ({ event, grams, confidence, why }) =>
  h(
    "p",
    {},
    h("b", {}, `${phrase(event)}, ${fixed(grams)} g, ${Math.floor(100 * confidence)}% sure. `),
    h("span", { class: "muted" }, why),
  );

/** @param {Dispute} dispute @param {Set<string>} opened */
function item({ id, game, title, time, call, events, correction, problem }, opened) {
  const plot = h("div", { class: "plots" });
  const called = correction.length ? phrase(call ?? "no call was made") : "A corrected call";
  const when = [title || game, time && dates.format(1000 * time)].filter(Boolean).join(", ");
  // A plot is fetched only when it is looked at.
  async function ontoggle() {
    if (!details.open) return opened.delete(id);
    opened.add(id);
    const shown = get(`${PATH}/${id}`).then(({ points }) => plots(points, events), explain);
    return fill(plot, await shown);
  }
  const details = h(
    "details",
    { open: opened.has(id), ontoggle },
    h("summary", {}, h("b", {}, called), " ", h("span", { class: "muted" }, when)),
    h(
      "div",
      { class: "stack" },
      problem ? h("p", { class: "notice" }, problem) : plot,
      events.map(reason),
      correction.length > 0 && h("p", {}, `${correction.join(". ")}.`),
      h(
        "div",
        { hidden: !!problem },
        h("a", { class: "button", href: `${PATH}/${id}.zip`, download: true }, "Save for a bug report"),
      ),
    ),
  );
  return h("li", {}, details);
}

export function disputes() {
  const list = h("ol", { class: "events" });
  const element = h(
    "section",
    { class: "card", id: "disputes" },
    h("h2", {}, "Disputes"),
    h("p", { class: "muted" }, "The calls that players corrected. Their files hold no name and no password."),
    list,
  );
  /** @type {Set<string>} */
  const opened = new Set();
  /** @param {{disputes: Dispute[]}} answer */
  function draw({ disputes }) {
    redraw(list, disputes, () => {
      if (!disputes.length) return h("li", { class: "muted" }, "None so far.");
      if (!opened.size) opened.add(disputes[0].id);
      return disputes.map((dispute) => item(dispute, opened));
    });
  }
  follow(PATH, () => !!element.offsetParent, draw);
  return element;
}
