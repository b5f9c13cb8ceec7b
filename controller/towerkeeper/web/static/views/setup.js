/** A new game: which, who, and how to set the table. */

import { explain, get } from "../api.js";
import { orderButton, play } from "../commands.js";
import { fill, h, redraw } from "../dom.js";
import { lookOf } from "../games/looks.js";
import { present } from "../games/plain.js";
import { newCall, now, on } from "../live.js";
import { playerFields } from "../parts/player-fields.js";
import { choice } from "../parts/radio-group.js";
import { miniature } from "../parts/tower-drawing.js";

/** @import { Game } from "../types.js" */
/** @typedef {Game["variants"][number]} Variant */

const TYPING_MS = 30000;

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
  const ways = (eitherDie ? withRigsDie : variants).map(({ label, options }) => ({
    value: options,
    label: eitherDie ? label.replace(/, with the rig's die$/, "") : label,
  }));
  const dice = [
    { value: {}, label: "The rig rolls" },
    { value: { die: "box" }, label: "We roll our own" },
  ];
  // The game lists first the die that it prefers.
  if (eitherDie && variants[0].options.die === "box") dice.reverse();
  const parts = [ways[0]?.value ?? {}, dice[0].value];
  /** @param {number} nth @returns {(part: Variant["options"]) => void} */
  const pick = (nth) => (part) => {
    parts[nth] = part;
    choose(Object.assign({}, ...parts));
  };
  choose(Object.assign({}, ...parts));
  return [
    ways.length > 1 && choice("Way to play", ways, parts[0], pick(0)),
    eitherDie && choice("Die", dice, parts[1], pick(1)),
  ];
}

/** How many pieces the box has left. It starts from the config's count, or the last game's if that is lower. @param {Game} game */
const pieceFields = ({ name, options }) =>
  Object.entries(lookOf(name).pieces).map(([option, label]) => {
    const { default: usual, minimum: min, maximum: max } = options.properties[option];
    const before = now.state?.game === name && now.state.options?.[option];
    const value = Math.min(Number(usual), Number(before || usual));
    const input = h("input", { type: "number", inputmode: "numeric", required: true, min, max, value });
    return { option, input, element: h("label", { class: "field" }, label, input) };
  });

/** @param {Game[]} games */
function form(games) {
  let game = games.find(({ name }) => name === now.state?.game) ?? games[0];
  let variant = {};
  /** @type {ReturnType<typeof pieceFields>} */
  let pieces = [];
  let asked = 0;
  const starter = orderButton({ class: "primary big start" }, "Start the game", start);
  const players = playerFields(now.state ? present(now.state) : [], () => starter.focus());
  const variants = h("div", {
    class: "variants",
    oninput: (typing) => typing.target.type === "number" && showSteps(),
  });
  const steps = h("ol", { class: "steps" });

  function options() {
    const counted = pieces.filter(({ input }) => input.validity.valid);
    return { ...variant, ...Object.fromEntries(counted.map(({ option, input }) => [option, +input.value])) };
  }

  /** @param {Game} chosen */
  function chooseGame(chosen) {
    game = chosen;
    players.limit(game.players, lookOf(game.name).firstByDefault);
    pieces = pieceFields(game);
    fill(
      variants,
      variantChoices(game.variants, chooseVariant),
      pieces.map(({ element }) => element),
    );
  }

  /** @param {Variant["options"]} chosen */
  function chooseVariant(chosen) {
    variant = chosen;
    showSteps();
  }

  async function showSteps() {
    const turn = ++asked;
    const query = new URLSearchParams({ options: JSON.stringify(options()) });
    /** @type {string[]} */
    const lines = await get(`/api/games/${encodeURIComponent(game.name)}/steps?${query}`).then(
      (answer) => answer.steps,
      (error) => [explain(error)],
    );
    if (turn !== asked) return;
    fill(
      steps,
      lines.map((line) => h("li", {}, line)),
    );
  }

  async function start() {
    const seats = players.checked();
    if (!seats || !pieces.every(({ input }) => input.reportValidity())) return;
    await play({ move: "start", game: game.name, ...seats, options: options() });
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
      ),
      h("section", { class: "card stack" }, h("h2", {}, "Set the table"), variants, steps),
    ),
    starter,
  ];
}

export function setupView() {
  const body = h("div", { class: "stack" });
  const warning = h("div", { class: "stack" });
  const element = h("div", { class: "view" }, h("h1", {}, "What shall we play?"), warning, body);
  let failed = false;
  /** @type {boolean | undefined} */
  let wasRunning;
  let typedAt = -Infinity;
  element.addEventListener("input", () => {
    typedAt = performance.now();
  });
  const enter = () =>
    get("/api/games").then(
      ({ games }) => {
        failed = false;
        const offered = games.filter((/** @type {{hidden: boolean}} */ game) => !game.hidden);
        redraw(body, [offered, now.state && present(now.state)], () => form(offered));
      },
      (error) => {
        failed = true;
        redraw(body, null, () => h("p", { class: "notice bad" }, explain(error)));
      },
    );
  on("state", () => {
    const running = now.state && !now.state.over && `Starting will end the game of ${now.state.title}.`;
    redraw(warning, [running, now.notice], () => [
      now.notice ? h("p", { class: "notice bad" }, now.notice) : null,
      running && h("p", { class: "notice" }, running),
    ]);
    // A screen that was left here follows a game that begins elsewhere, unless someone is filling it in.
    const begun = running && (wasRunning === false || newCall()?.kind === "start");
    const typing = performance.now() - typedAt < TYPING_MS;
    if (begun && !typing && !element.hidden) location.hash = "#play";
    wasRunning = Boolean(running);
    if (failed && !element.hidden) enter();
  });
  on("settings", () => !element.hidden && enter());
  return { element, enter };
}
