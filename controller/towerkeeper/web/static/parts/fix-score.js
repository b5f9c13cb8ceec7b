/** Fix the score: one `amend` of the counts that the game offers, however long ago the slip was. */

import { orderButton, play } from "../commands.js";
import { h, outdated, redraw, say } from "../dom.js";
import { present } from "../games/plain.js";
import { now, on } from "../live.js";
import { closeDialogs, sheet } from "./dialog.js";

/** @import { Count, Move, State } from "../types.js" */

/** @typedef {Record<string, Count["value"]>} Score */

/** @param {Count["value"]} value */
const sum = (value) =>
  typeof value === "number" ? value : Object.values(value).reduce((all, each) => all + each, 0);

/** @param {unknown} one @param {unknown} other */
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** The score as edited, with the rest being whatever the counts leave. @param {Count[]} counts @param {Score} edits */
function balanced(counts, edits) {
  const score = Object.fromEntries(counts.map(({ field, value }) => [field, edits[field] ?? value]));
  const rest = counts.find(({ role }) => role === "rest");
  const signs = { count: -1, total: 1, rest: 0 };
  const moved = counts.map(({ field, value, role }) => signs[role] * (sum(score[field]) - sum(value)));
  return rest ? { ...score, [rest.field]: sum(rest.value) + sum(moved) } : score;
}

/** @param {string} label @param {number} value @param {(value: number) => void} [change] */
function stepper(label, value, change) {
  /** @param {number} step @param {string} word @param {string} sign */
  const button = (step, word, sign) =>
    change &&
    h(
      "button",
      {
        "aria-label": `${word}: ${label}`,
        "data-key": `${word} ${label}`,
        disabled: value + step < 0,
        onclick: () => change(value + step),
      },
      sign,
    );
  const number = h("output", { "aria-label": label, class: value < 0 && "impossible" }, value);
  return h(
    "li",
    {},
    h("bdi", { class: "name" }, label),
    button(-1, "Fewer", "−"),
    number,
    button(1, "More", "+"),
  );
}

/** @param {Count} count @param {Count["value"]} value @param {(value: Count["value"]) => void} change */
function rows({ label, role }, value, change) {
  if (typeof value === "number") return [stepper(label, value, role === "rest" ? undefined : change)];
  if (!Array.isArray(value)) {
    const each = Object.entries(value).map(([name, number]) =>
      stepper(name, number, (to) => change({ ...value, [name]: to })),
    );
    return [h("li", { class: "muted" }, label), ...each];
  }
  // The top one is first, where it is in a tower and in reach of a thumb.
  const each = value.map((number, index) =>
    stepper(`${label} ${index + 1}`, number, (to) =>
      change(value.map((old, at) => (at === index ? to : old))),
    ),
  );
  const shorter = {
    disabled: !value.length,
    onclick: () => change(value.slice(0, -1)),
    "data-key": "shorter",
  };
  const taller = { onclick: () => change([...value, 0]), "data-key": "taller" };
  const ends = h("li", {}, h("button", shorter, "Top one off"), h("button", taller, "One more on top"));
  return [ends, ...each.reverse()];
}

function scoreDialog() {
  /** @type {Score} */
  let edits = {};
  /** Whoever was picked to be next. Without one, the service works it out. @type {string | undefined} */
  let turn;
  const counts = () => now.state?.counts ?? [];
  const players = () => (now.state ? present(now.state) : []);
  const changes = () => {
    const score = balanced(counts(), edits);
    return counts().flatMap(({ field, value }) => (same(score[field], value) ? [] : [[field, score[field]]]));
  };
  const amend = () =>
    play({ move: "amend", ...Object.fromEntries(changes()), turn }).then(() => dialog.close());
  const [hint, list] = [h("p", { class: "muted" }), h("ul", { class: "score" })];
  const save = orderButton({ class: "primary" }, "That is the score", amend);
  const next = h("select", { onchange: pickNext });
  const nextField = h("label", { class: "field" }, "Who is next", next);
  const dialog = sheet("Fix the score", hint, save, nextField, list);

  /** Who is next if nobody is picked: counts that complete the move under way pass the turn on. */
  function usualNext() {
    const score = balanced(counts(), edits);
    const fits = (/** @type {Score} */ other) =>
      Object.keys(other).every((field) => same(other[field], score[field]));
    return now.state?.amend_turns.find((each) => fits(each.counts))?.turn ?? now.state?.turn;
  }

  function pickNext() {
    turn = players()[next.selectedIndex];
    draw();
  }

  function draw() {
    const score = balanced(counts(), edits);
    save.disabled = !changes().length && turn === undefined;
    nextField.hidden = players().length < 2 || !now.state?.turn_known;
    redraw(next, players(), () => players().map((name) => h("option", {}, name)));
    next.selectedIndex = players().indexOf(turn ?? usualNext() ?? "");
    redraw(list, [counts(), score], () =>
      counts().flatMap((count) =>
        rows(count, score[count.field], (value) => {
          edits = { ...edits, [count.field]: value };
          draw();
        }),
      ),
    );
  }

  function open() {
    const suggested = now.state?.suggestion?.moves.find(({ move }) => move === "amend");
    edits = suggested ? asEdits(counts(), suggested) : {};
    turn = /** @type {string | undefined} */ (suggested?.turn ?? undefined);
    say(
      hint,
      suggested ? "This is what the scale suggests." : "Count what is on the table, and set it here.",
    );
    draw();
    closeDialogs();
    dialog.showModal();
  }

  // Its counts were for the game as it stood.
  on("state", () => outdated(dialog, [counts(), now.state?.turn]) && dialog.close());
  return { dialog, open };
}

export const fix = scoreDialog();

/** Nothing, in a game that has no counts to fix. @param {State} state */
export const fixButton = ({ counts }) =>
  counts?.length ? [h("button", { onclick: fix.open, "data-key": "fix" }, "Fix the score")] : [];

/** An `amend` may name only some of the players. @param {Count[]} counts @param {Move} amend @returns {Score} */
const asEdits = (counts, amend) =>
  Object.fromEntries(
    counts.map(({ field, value }) => {
      const given = /** @type {Count["value"]} */ (amend[field] ?? value);
      const named = typeof value === "object" && !Array.isArray(value);
      return [field, named ? Object.assign({}, value, given) : given];
    }),
  );
