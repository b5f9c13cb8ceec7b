/** The recap of a finished game: its highlights, and one chart of all its moves. */

import { h, redraw, s } from "../dom.js";
import { now, on } from "../live.js";
import { seatPaint } from "./colours.js";

/** @import { Recap } from "../types.js" */

/** A bar for each placement's steadiness, under the line of the tower's height. @param {Recap} recap @param {string[]} players */
function chart({ points, steadiness }, players) {
  const paint = (/** @type {string | null} */ name) =>
    name && players.includes(name) ? seatPaint(players.indexOf(name)) : "var(--soft)";
  const tallest = Math.max(1, ...points.map(({ height }) => height));
  const steps = points.map(({ height }) => `V${100 - (100 * height) / tallest}h1`);
  const columns = points.map(({ player, steadiness: score, fell }) =>
    fell
      ? h("i", { class: "fall", title: `${fell} fell` })
      : h("i", { "--share": (score ?? 0) / 100, "--paint": paint(player), title: score }),
  );
  const line = s(
    "svg",
    { viewBox: `0 0 ${points.length} 100`, preserveAspectRatio: "none" },
    s("path", { d: `M0 100${steps.join("")}` }),
  );
  const means = Object.entries(steadiness).map(([name, mean]) =>
    h("li", { "--paint": paint(name) }, h("bdi", {}, name), ` ${mean}`),
  );
  const label = `The game's ${points.length} moves. The tower's height reached ${tallest}.`;
  return h(
    "figure",
    {},
    h("div", { class: "trend", role: "img", "aria-label": label }, columns, line),
    h(
      "figcaption",
      {},
      h("ul", {}, means),
      `Bars show each move's steadiness, from 0 to 100, and the line the height, up to ${tallest}.`,
      points.some(({ fell }) => fell) && " Dashes mark falls.",
    ),
  );
}

/** @param {Recap["highlights"][number]} highlight */
const highlight = ({ label, player, detail }) =>
  h("div", {}, h("dt", {}, label), h("dd", {}, player && h("bdi", {}, player), " ", h("span", {}, detail)));

export function recap() {
  const element = h("section", { class: "recap card", "aria-label": "Recap" });
  on("state", () => {
    const { recap: game, players = [] } = now.state ?? {};
    redraw(element, game, () =>
      game?.points.length ? [h("dl", {}, game.highlights.map(highlight)), chart(game, players)] : null,
    );
  });
  return element;
}
