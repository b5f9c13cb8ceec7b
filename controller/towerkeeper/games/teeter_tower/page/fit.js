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

/** @typedef {number | string} Space */
/** @typedef {{places: Space[][][], may_redraw: boolean}} Fit */
/** @typedef {{name: string, spaces: Space[], twisted_spaces: Space[] | null}} Tile */

export const DRAW = 4;
// The bag may hold fewer than four.
const NO_DIE = "no-die";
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

/** @param {(Fit | null)[]} answers By tile. Null for one whose spaces nobody has entered. */
function ruling(answers) {
  const fitting = answers.flatMap((answer, nth) => (answer && !answer.may_redraw ? nth + 1 : []));
  if (fitting.length) return `No redraw: a die fits tile ${fitting.join(" and tile ")}.`;
  if (!answers.some(Boolean)) return "Tap each tile's spaces, in order round it.";
  return answers.every(Boolean)
    ? "Nothing fits: you may redraw."
    : "You may redraw, if no other tile is on offer.";
}

/** @param {string} name @param {Space[]} values @param {number} chosen @param {() => void} onchange */
const select = (name, values, chosen, onchange) =>
  h(
    "select",
    { "aria-label": name, onchange },
    values.map((value, index) => h("option", { value, selected: index === chosen }, phrase(String(value)))),
  );

/** @param {{colours: string[], tiles: Tile[]}} box */
function form({ colours, tiles }) {
  /** The top tile of each colour's stack. @type {Space[][]} */
  const offer = colours.map(() => []);
  let shown = 0;
  const sides = tiles.flatMap(({ name, spaces, twisted_spaces }) => [
    { name, spaces },
    ...(twisted_spaces ? [{ name: `${name}, twisted`, spaces: twisted_spaces }] : []),
  ]);
  const known = select(
    "A tile from the tile file",
    ["Or pick a tile…", ...sides.map(({ name }) => name)],
    0,
    () => show(sides[known.selectedIndex - 1]?.spaces ?? [], known.selectedIndex),
  );
  const dice = range(DRAW).map((nth) => ({
    colour: select(
      `Colour of die ${nth + 1}`,
      nth ? [...colours, NO_DIE] : colours,
      nth % colours.length,
      ask,
    ),
    number: select(`Number of die ${nth + 1}`, NUMBERS, nth, ask),
    answer: h("output"),
  }));
  // All three are in sight, since the ruling rests on all three.
  const rows = offer.map(() => h("span", { class: "spaces" }, NO_SPACES));
  const redraw = h("p", { class: "notice ruling", role: "status" });
  let asked = 0;

  /** @param {Space[]} next @param {number} picked Which of the known tiles it is, if any. */
  function show(next, picked = 0) {
    offer[shown] = next.slice(0, MOST_SPACES);
    known.selectedIndex = picked;
    fill(rows[shown], next.length ? offer[shown].map((space) => h("span", {}, label(space))) : NO_SPACES);
    ask();
  }

  async function ask() {
    const turn = ++asked;
    const drawn = dice.filter(({ colour }) => colour.value !== NO_DIE);
    const rolled = drawn.map(({ colour, number }) => ({ colour: colour.value, number: +number.value }));
    /** @type {(Fit | null)[] | string} */
    const answers = await Promise.all(
      offer.map((spaces) => (spaces.length ? post("/api/tiles/fit", { dice: rolled, spaces }) : null)),
    ).catch(explain);
    if (turn !== asked) return;
    const fits = typeof answers === "string" ? [] : answers;
    for (const die of dice) {
      const nth = drawn.indexOf(die);
      fill(die.answer, nth >= 0 && fits.some(Boolean) && verdict(fits.map((fit) => fit?.places[nth] ?? [])));
    }
    fill(redraw, typeof answers === "string" ? answers : ruling(answers));
  }

  /** @param {number} nth */
  function turnTo(nth) {
    shown = nth;
    show(offer[nth]);
  }

  show([]);
  const adders = [...NUMBERS, ...colours].map((space) =>
    h("button", { onclick: () => show([...offer[shown], space]) }, label(space)),
  );
  const stacks = offer.map((_, nth) => ({ value: nth, label: [h("b", {}, tileName(nth)), " ", rows[nth]] }));
  return [
    redraw,
    choice("The tiles on offer", stacks, shown, turnTo, "offer"),
    h(
      "div",
      { class: "row" },
      adders,
      h("button", { class: "quiet", onclick: () => show([]) }, "Clear"),
      known,
    ),
    h("h3", {}, "The roll"),
    ...dice.map(({ colour, number, answer }) => h("div", { class: "row" }, colour, number, answer)),
    h(
      "p",
      { class: "muted" },
      "Dice may share a space, but not stand on each other. ",
      "A tile lies square with the one below, or with its dotted lines if that is twisted.",
    ),
  ];
}

/** @type {ReturnType<typeof sheet> | undefined} */
let dialog;

// The tiles were an earlier game's. After time out of touch, they may be.
on("state", () => {
  if (now.before && newCall()?.kind !== "start") return;
  dialog?.remove();
  dialog = undefined;
});

export async function fitCheck() {
  try {
    const box = dialog ? null : await get("/api/tiles");
    dialog ??= document.body.appendChild(sheet("Does it fit?", form(box)));
    dialog.showModal();
  } catch (error) {
    toast(explain(error));
  }
}
