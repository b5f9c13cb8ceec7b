/** A new game: which, who, and how to set the table. */

import { explain, get } from "../api.js";
import { fill, h, redraw } from "../dom.js";
import { lookOf } from "../games/looks.js";
import { now, on } from "../live.js";
import { recall, remember } from "../memory.js";
import { orderButton, play } from "../orders.js";
import { choice } from "../parts/choice.js";
import { roster } from "../parts/roster.js";
import { miniature } from "../parts/scene.js";

/** @typedef {{label: string, options: Record<string, unknown>}} Variant */
/** @typedef {{name: string, title: string, players: [number, number], variants: Variant[]}} Game */

/** @param {Game} game */
function poster({ name, title, players }) {
  const look = lookOf(name);
  return [
    miniature(look),
    h(
      "span",
      {},
      h("b", {}, title),
      h("span", {}, look.blurb),
      h("small", {}, `${players.join(" to ")} players`),
    ),
  ];
}

/**
 * The rig's menu lists each way to play twice, once for each die. Here the die is a choice of its own.
 * @param {Variant[]} variants @param {(options: Variant["options"]) => void} choose
 */
function variantChoices(variants, choose) {
  const withRigsDie = variants.filter(({ options }) => options.die !== "box");
  const eitherDie = variants.length > 0 && variants.length === 2 * withRigsDie.length;
  const ways = (eitherDie ? withRigsDie : variants).map(({ label, options }) => ({ value: options, label }));
  const dice = [
    { value: {}, label: "The rig rolls" },
    { value: { die: "box" }, label: "We roll our own" },
  ];
  const parts = [ways[0]?.value ?? {}, dice[0].value];
  /** @param {number} nth @returns {(part: Variant["options"]) => void} */
  const pick = (nth) => (part) => {
    parts[nth] = part;
    choose(Object.assign({}, ...parts));
  };
  choose(parts[0]);
  return [
    ways.length > 1 && choice("Way to play", ways, parts[0], pick(0)),
    eitherDie && choice("Die", dice, parts[1], pick(1)),
  ];
}

/** @param {Game[]} games */
function form(games) {
  let game = games.find(({ name }) => name === now.state?.game) ?? games[0];
  let options = {};
  const first = h("select");
  const players = roster(now.state?.players ?? recall("players"), offerFirst);
  const [variants, steps] = [h("div", { class: "variants" }), h("ol", { class: "steps" })];

  /** @param {string[]} names */
  function offerFirst(names) {
    const chosen = first.selectedIndex;
    const labels = [lookOf(game.name).firstByDefault, ...names];
    redraw(first, labels, () => labels.map((label) => h("option", {}, label)));
    first.selectedIndex = chosen > 0 && chosen < labels.length ? chosen : 0;
  }

  /** @param {Game} chosen */
  function chooseGame(chosen) {
    game = chosen;
    players.limit(...game.players);
    fill(variants, variantChoices(game.variants, chooseVariant));
  }

  /** @param {Variant["options"]} chosen */
  async function chooseVariant(chosen) {
    options = chosen;
    const query = new URLSearchParams({ options: JSON.stringify(chosen) });
    /** @type {string[]} */
    const lines = await get(`/api/games/${encodeURIComponent(game.name)}/steps?${query}`).then(
      (answer) => answer.steps,
      (error) => [explain(error)],
    );
    if (options !== chosen) return;
    fill(
      steps,
      lines.map((line) => h("li", {}, line)),
    );
  }

  async function start() {
    const names = players.checked();
    if (!names) return;
    remember("players", names);
    await play({
      move: "start",
      game: game.name,
      players: names,
      first: names[first.selectedIndex - 1],
      options,
    });
    location.hash = "#play";
  }

  chooseGame(game);
  const posters = games.map((value) => ({ value, label: poster(value) }));
  return [
    choice("Game", posters, game, chooseGame, "posters"),
    h(
      "div",
      { class: "columns" },
      h(
        "section",
        { class: "card stack" },
        h("h2", {}, "Players ", h("small", { class: "muted" }, "clockwise")),
        players.element,
        h("label", { class: "field" }, "Who begins", first),
      ),
      h("section", { class: "card stack" }, h("h2", {}, "Set the table"), variants, steps),
    ),
    orderButton({ class: "primary big start" }, "Start the game", start),
  ];
}

export function setupView() {
  const body = h("div", { class: "stack" });
  const warning = h("div");
  const element = h("div", { class: "view" }, h("h1", {}, "What shall we play?"), warning, body);
  let failed = false;
  const enter = () =>
    get("/api/games").then(
      ({ games }) => {
        failed = false;
        redraw(body, [games, now.state?.players], () => form(games));
      },
      (error) => {
        failed = true;
        redraw(body, null, () => h("p", { class: "notice bad" }, explain(error)));
      },
    );
  on("state", () => {
    const running = now.state && !now.state.over && `Starting will end the game of ${now.state.title}.`;
    redraw(warning, running, () => running && h("p", { class: "notice" }, running));
    if (failed && !element.hidden) enter();
  });
  return { element, enter };
}
