/** Settles whether a roll fits a tile, and whether it may be drawn again. The service has the rules; this only asks. */

import {
  choice,
  explain,
  fill,
  get,
  h,
  icon,
  newCall,
  now,
  on,
  phrase,
  post,
  range,
  sheet,
  swatch,
  toast,
} from "/static/kit.js";

/** @import { Teeter } from "./types.js" */
/** @typedef {number | string} Space */
/** @typedef {{places: Space[][][], may_redraw: boolean}} Fit */
/** @typedef {{name: string, spaces: Space[], twisted_spaces: Space[] | null}} Tile */

export const DRAW = 4;
const NO_SPACES = "No spaces yet";
const MOST_SPACES = 12;
const NUMBERS = range(6).map((index) => index + 1);

/** @param {Space} space */
const label = (space) => (typeof space === "number" ? [space] : [swatch(space), space]);

/** @param {number} nth */
const tileName = (nth) => `Tile ${nth + 1}`;

/** Where one die may stand. @param {Space[][][]} byTile */
function verdict(byTile) {
  const where = (/** @type {Space[]} */ spaces) =>
    spaces.length > 1 ? `across ${spaces.join(" and ")}` : `on ${spaces[0]}`;
  const fits = byTile.flatMap((places, nth) =>
    places.length ? `${tileName(nth)}: ${places.map(where).join(", or ")}` : [],
  );
  return fits.length ? [icon("check"), fits.join(". ")] : [icon("close"), "Does not fit"];
}

/**
 * @param {(Fit | null)[]} answers By tile. Null for one whose spaces nobody has entered.
 * @param {boolean} wholeRoll Every die has been entered.
 */
function ruling(answers, wholeRoll) {
  const fitting = answers.flatMap((answer, nth) => (answer && !answer.may_redraw ? nth + 1 : []));
  if (fitting.length) return `No redraw: a die fits tile ${fitting.join(" and tile ")}.`;
  if (!wholeRoll) return "Enter each die's colour and number.";
  return answers.every(Boolean)
    ? "Nothing fits: you may redraw."
    : "You may redraw, if no other tile is on offer.";
}

/** @param {string} name @param {string} blank @param {Space[]} values @param {() => void} onchange */
const select = (name, blank, values, onchange) =>
  h(
    "select",
    { "aria-label": name, onchange },
    h("option", { value: "" }, blank),
    values.map((value) => h("option", { value }, phrase(String(value)))),
  );

/** @param {{colours: string[], tiles: Tile[]}} box @param {number} drawn How many dice were rolled. */
function form({ colours, tiles }, drawn) {
  /** The top tile of each colour's stack. @type {Space[][]} */
  const offer = colours.map(() => []);
  let chosen = 0;
  const sides = tiles.flatMap(({ name, spaces, twisted_spaces }) => [
    { name, spaces },
    ...(twisted_spaces ? [{ name: `${name}, twisted`, spaces: twisted_spaces }] : []),
  ]);
  const known = select(
    "A tile from the tile file",
    "Or pick a tile…",
    sides.map(({ name }) => name),
    () => show(sides[known.selectedIndex - 1]?.spaces ?? [], known.selectedIndex),
  );
  const dice = range(drawn).map((nth) => ({
    colour: select(`Colour of die ${nth + 1}`, "Colour", colours, ask),
    number: select(`Number of die ${nth + 1}`, "Number", NUMBERS, ask),
    answer: h("output"),
  }));
  // All three are in sight, since the ruling rests on all three.
  const rows = offer.map(() => h("span", { class: "spaces" }, NO_SPACES));
  const redraw = h("p", { class: "notice ruling", role: "status" });
  let asked = 0;

  /** @param {Space[]} next @param {number} picked Which of the known tiles it is, if any. */
  function show(next, picked = 0) {
    offer[chosen] = next.slice(0, MOST_SPACES);
    known.selectedIndex = picked;
    fill(rows[chosen], next.length ? offer[chosen].map((space) => h("span", {}, label(space))) : NO_SPACES);
    ask();
  }

  async function ask() {
    const turn = ++asked;
    const entered = dice.filter(({ colour, number }) => colour.value && number.value);
    const rolled = entered.map(({ colour, number }) => ({ colour: colour.value, number: +number.value }));
    /** @type {(Fit | null)[] | string} */
    const answers = await Promise.all(
      offer.map((spaces) =>
        spaces.length && rolled.length ? post("/api/tiles/fit", { dice: rolled, spaces }) : null,
      ),
    ).catch(explain);
    if (turn !== asked) return;
    const fits = typeof answers === "string" ? [] : answers;
    for (const die of dice) {
      const nth = entered.indexOf(die);
      fill(die.answer, nth >= 0 && fits.some(Boolean) && verdict(fits.map((fit) => fit?.places[nth] ?? [])));
    }
    if (typeof answers === "string") fill(redraw, answers);
    else if (!offer.flat().length) fill(redraw, "Tap each tile's spaces, in order round it.");
    else fill(redraw, ruling(answers, entered.length === drawn));
  }

  function forgetRoll() {
    for (const { colour, number } of dice) colour.value = number.value = "";
    ask();
  }

  /** @param {number} nth */
  function turnTo(nth) {
    chosen = nth;
    show(offer[nth]);
  }

  show([]);
  const adders = [...NUMBERS, ...colours].map((space) =>
    h("button", { onclick: () => show([...offer[chosen], space]) }, label(space)),
  );
  const stacks = offer.map((_, nth) => ({ value: nth, label: [h("b", {}, tileName(nth)), " ", rows[nth]] }));
  // The buttons are above the tiles, which grow as they gain spaces.
  const content = [
    redraw,
    h(
      "div",
      { class: "row" },
      adders,
      h("button", { class: "quiet", onclick: () => show([]) }, "Clear"),
      known,
    ),
    choice("The tiles on offer", stacks, chosen, turnTo, "offer"),
    h("h3", {}, "The roll"),
    ...dice.map(({ colour, number, answer }) => h("div", { class: "row" }, colour, number, answer)),
    h(
      "p",
      { class: "muted" },
      "Dice may share a space, but not stand on each other. ",
      "A tile lies square with the one below, or with its dotted lines if that is twisted.",
    ),
  ];
  return { dialog: document.body.appendChild(sheet("Does it fit?", content)), forgetRoll };
}

/** @type {ReturnType<typeof form> | undefined} */
let shown;

/** Tells one turn from the next, even for someone who plays alone. @param {Partial<Teeter>} state */
const turnOf = ({ turn, phase, stack = [] }) => `${stack.length - Number(phase === "dice")} ${turn}`;

// Each turn has a new roll and a new tile on offer. After time out of touch, it may be another turn.
on("state", () => {
  const [{ state, before }, kind] = [now, newCall()?.kind];
  if (kind === "redraw") shown?.forgetRoll();
  if (state && before && kind !== "start" && turnOf(state) === turnOf(before)) return;
  shown?.dialog.remove();
  shown = undefined;
});

export async function fitCheck() {
  try {
    const box = shown ? null : await get("/api/tiles");
    const { bag, phase, stack } = /** @type {Teeter} */ (now.state);
    shown ??= form(box, Math.min(DRAW, bag + (phase === "dice" ? stack[stack.length - 1] : 0)));
    shown.dialog.showModal();
  } catch (error) {
    toast(explain(error));
  }
}
