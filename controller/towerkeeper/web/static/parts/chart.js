/** Line and bar charts. Labels are HTML, so they keep their size at any width. */

import { clamp, fill, h, s, say, set } from "../dom.js";

/** @import { Child } from "../dom.js" */

/**
 * @param {string} title
 * @param {string} unit
 * @param {number} leastSpan Keeps noise from filling the chart.
 */
export function lineChart(title, unit, leastSpan) {
  const line = s("path", { class: "line" });
  const limit = s("path", { class: "limit" });
  const cursor = s("path", { class: "cursor" });
  const plot = s("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img" });
  const [value, high, low, note] = [h("b"), h("span"), h("span"), h("span", { class: "muted" })];
  const ticks = h("div", { class: "ticks" });
  fill(plot, s("path", { class: "grid", d: "M0 0h100M0 50h100M0 100h100" }), limit, line, cursor);
  const element = h(
    "figure",
    { class: "chart" },
    h("figcaption", {}, h("span", {}, title, " ", note), value),
    h("div", { class: "scale" }, high, low),
    plot,
    ticks,
  );
  return {
    element,
    /**
     * @param {[number, number | null][]} points A null is a gap.
     * @param {{from: number, to: number, labels: [number, string][], tip?: number}} frame
     */
    draw(points, { from, to, labels, tip }) {
      const values = points.flatMap(([, y]) => y ?? []);
      const all = tip === undefined && values.length ? values : [0, tip ?? 0, ...values];
      const [least, most] = [Math.min(...all), Math.max(...all)];
      const bottom = Math.floor(least - (tip === undefined ? Math.max(0, leastSpan - most + least) / 2 : 0));
      const top = Math.ceil(Math.max(most + 0.05 * (most - least), bottom + leastSpan));
      const across = (/** @type {number} */ x) => (100 * (x - from)) / (to - from || 1);
      const down = (/** @type {number} */ y) => ((100 * (top - y)) / (top - bottom)).toFixed(1);
      const strokes = points.map(([x, y], index) =>
        y === null ? "" : `${points[index - 1]?.[1] == null ? "M" : "L"}${across(x).toFixed(2)} ${down(y)}`,
      );
      set(line, { d: strokes.join("") });
      set(limit, { d: tip === undefined ? null : `M0 ${down(tip)}h100` });
      const extent = `${Math.min(...values).toFixed(1)} to ${Math.max(...values).toFixed(1)}${unit}`;
      set(plot, { "aria-label": `${title}: ${values.length ? extent : "no readings"}` });
      say(note, tip === undefined ? "" : `(dashed: a tip, ${tip.toFixed(0)}${unit})`);
      say(high, String(top));
      say(low, String(bottom));
      fill(
        ticks,
        labels.map(([x, text]) => h("span", { "--at": `${across(x)}%` }, text)),
      );
    },
    /** @param {number | null} figure @param {number} [share] How far across to put the cursor. */
    read(figure, share) {
      say(value, figure === null ? "no reading" : `${fixed(figure)}${unit}`);
      set(cursor, { d: share === undefined ? null : `M${100 * clamp(share, 0, 1)} 0v100` });
    },
  };
}

/** To one decimal, and never "-0.0". @param {number} figure */
export const fixed = (figure) => (Math.round(figure * 10) / 10 + 0).toFixed(1);

/** @param {{label: Child, value: number, text: string, paint?: string}[]} rows */
export function bars(rows) {
  const most = Math.max(1, ...rows.map((row) => row.value));
  return h(
    "ul",
    { class: "bars" },
    rows.map(({ label, value, text, paint = "var(--gold)" }) =>
      h(
        "li",
        {},
        h("span", {}, label),
        h("span", { class: "bar", "--share": value / most, "--paint": paint }),
        h("span", {}, text),
      ),
    ),
  );
}
