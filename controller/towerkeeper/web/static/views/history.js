/** Past games and statistics. */

import { explain, get } from "../api.js";
import { counted, h, redraw } from "../dom.js";
import { lookOf } from "../games/looks.js";
import { on } from "../live.js";
import { bars } from "../parts/chart.js";
import { paint, seatPaint, swatch } from "../parts/colours.js";
import { nameEditor } from "../parts/names.js";
import { miniature } from "../parts/tower-drawing.js";
import { trophy } from "../parts/trophy.js";

/**
 * @typedef {{title: string, started: number, players: string[], over: boolean, winners: string[],
 *   losers: string[], height: number, height_unit: string}} Game
 * @typedef {{game: string, title: string, games: number, height_unit: string, faces: Record<string, number>, tallest: Game[]}} Kind
 * @typedef {{name: string, played: number, won: number, steadiest: number | null, trend: number[]}} Standing
 * @typedef {{games: number, finished: number, calls: number, corrected: number, questions: number, by_game: Kind[], recent: Game[],
 *   players: Standing[], podium: Standing[]}} History
 */

// It is read again once the calls have paused, and now and then for what a command may have changed.
const LULL_MS = 500;
const IDLE_MS = 15000;
const METALS = ["var(--gold)", "#d9d4f5", "#e9a063"];
const dates = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short" });

/** @param {Game} game */
const day = (game) => dates.format(1000 * game.started);

/** @param {Game} game */
const height = ({ height, height_unit: unit }) => `${counted(height, unit.replace(/s$/, ""), unit)} high`;

/** @param {Game} game */
function result({ over, winners, losers }) {
  if (!over) return "Not finished";
  if (!winners.length) return "The tower won";
  if (!losers.length) return "Everyone won";
  return winners.length > losers.length ? `${losers.join(", ")} lost` : `${winners.join(", ")} won`;
}

/** @param {number} figure @param {string} label */
const total = (figure, label) => h("li", { class: "card" }, h("b", {}, figure.toLocaleString()), label);

/** Equal wins stand equally high. @param {Standing[]} players The best first. */
function podium(players) {
  const step = (/** @type {Standing} */ { name, won }) => {
    const ahead = players.findIndex((other) => other.won === won);
    return h("li", { "--ahead": ahead }, trophy(METALS[ahead]), h("bdi", {}, name), h("b", {}, won));
  };
  return players.length > 0 && h("ol", { class: "podium", "aria-hidden": true }, players.map(step));
}

/** @param {History} history */
function wins(history) {
  const rows = history.players.map(({ name, won, played }, seat) => ({
    label: name,
    value: won,
    text: `${won} of ${played}`,
    paint: seatPaint(seat),
  }));
  return h("section", { class: "card" }, h("h2", {}, "Wins"), podium(history.podium), bars(rows));
}

/** @param {Standing[]} players */
function steadyHands(players) {
  const row = (/** @type {Standing} */ { name, steadiest, trend }, /** @type {number} */ seat) =>
    steadiest !== null &&
    h(
      "li",
      { "--paint": seatPaint(seat) },
      h("bdi", {}, name),
      h(
        "span",
        { class: "trend", role: "img", "aria-label": `Latest games: ${trend.join(", ")}` },
        trend.map((score) => h("i", { "--share": score / 100, title: score })),
      ),
      h("span", {}, `Best ${steadiest}`),
    );
  return h(
    "section",
    { class: "card" },
    h("h2", {}, "Steady hands"),
    h("p", { class: "muted" }, "Each bar is one game's steadiness out of 100, with the latest on the right."),
    h("ul", { class: "bars" }, players.map(row)),
  );
}

/** @param {Kind} kind */
function records({ game, title, games, faces, tallest, height_unit }) {
  const towers = tallest.map((past) => ({
    label: `${day(past)}: ${past.players.join(", ")}`,
    value: past.height,
    text: String(past.height),
  }));
  const rolls = Object.entries(faces).map(([face, count]) => ({
    label: Number(face) ? face : [swatch(face), face],
    value: count,
    text: String(count),
    paint: paint(face),
  }));
  return h(
    "section",
    { class: "card" },
    h(
      "h2",
      { class: "game-heading" },
      miniature(lookOf(game)),
      title,
      " ",
      h("small", { class: "muted" }, counted(games, "game")),
    ),
    towers.length > 0 && [h("h3", {}, `Tallest towers, in ${height_unit}`), bars(towers)],
    rolls.length > 0 && [h("h3", {}, "How the die fell"), bars(rolls)],
  );
}

/** @param {Game[]} games */
function recent(games) {
  const row = (/** @type {Game} */ game) =>
    h(
      "li",
      {},
      h("b", {}, result(game)),
      h("span", { class: "muted" }, day(game)),
      h("span", { class: "muted" }, `${game.title}: ${game.players.join(", ")}`),
      h("span", { class: "muted" }, height(game)),
    );
  return h(
    "section",
    { class: "card" },
    h("h2", {}, "Latest games"),
    h("ol", { class: "games" }, games.map(row)),
  );
}

/** @param {History} history */
function summary(history) {
  if (!history.games)
    return h("p", { class: "card" }, "No games yet. ", h("a", { href: "#new" }, "Start the first."));
  return [
    h(
      "ul",
      { class: "totals" },
      total(history.games, "Games begun"),
      total(history.finished, "Played to the end"),
      total(history.calls, "Calls by the rig"),
      total(history.corrected, "Calls corrected"),
      total(history.questions, "Questions asked"),
    ),
    h(
      "div",
      { class: "masonry" },
      history.players.length > 0 && wins(history),
      history.players.some(({ trend }) => trend.length) && steadyHands(history.players),
      history.by_game.map(records),
      recent(history.recent),
    ),
  ];
}

export function historyView() {
  const body = h("div", { class: "stack" });
  const heading = h("div", { class: "heading" }, h("h1", {}, "History"), nameEditor(enter));
  const element = h("div", { class: "view" }, heading, body);
  let timer = 0;

  async function enter() {
    lookAgain(IDLE_MS);
    if (element.hidden) return;
    const history = await get("/api/history?limit=12").catch(explain);
    redraw(body, history, () =>
      typeof history === "string" ? h("p", { class: "notice bad" }, history) : summary(history),
    );
  }

  /** @param {number} milliseconds */
  function lookAgain(milliseconds) {
    clearTimeout(timer);
    timer = setTimeout(enter, milliseconds);
  }

  on("state", () => lookAgain(LULL_MS));
  return { element, enter };
}
