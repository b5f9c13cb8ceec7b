/** Settles whether a roll fits a tile, and whether it may be drawn again. The service has the rules; this only asks. */

import {
  choice,
  explain,
  fill,
  get,
  h,
  icon,
  phrase,
  post,
  range,
  sheet,
  swatch,
  toast,
} from "/static/kit.js";

/** @typedef {number | string} Space */
/** @typedef {{name: string, spaces: Space[], twisted_spaces: Space[] | null}} Tile */

const DRAW = 4;
// The bag may hold fewer than four.
const NO_DIE = "no-die";
const MOST_SPACES = 12;
const NUMBERS = range(6).map((index) => index + 1);

/** @param {Space} space */
const label = (space) => (typeof space === "number" ? [space] : [swatch(space), space]);

/** @param {Space[][]} places */
function verdict(places) {
  const where = places.map((spaces) =>
    spaces.length > 1 ? `across ${spaces.join(" and ")}` : `on ${spaces[0]}`,
  );
  return places.length ? [icon("check"), `Fits ${where.join(", or ")}`] : [icon("close"), "Does not fit"];
}

/** @param {boolean} allowed @param {boolean} complete Every tile on offer has been entered. */
function ruling(allowed, complete) {
  if (!allowed) return "No redraw: a die fits a tile on offer.";
  return complete ? "Nothing fits: you may redraw." : "You may redraw, if no other tile is on offer.";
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
  const tile = h("p", { class: "spaces", "aria-live": "polite" });
  const redraw = h("p", { class: "notice", role: "status" });
  let asked = 0;

  /** @param {Space[]} next @param {number} picked Which of the known tiles it is, if any. */
  function show(next, picked = 0) {
    offer[shown] = next.slice(0, MOST_SPACES);
    known.selectedIndex = picked;
    fill(tile, next.length ? offer[shown].map((space) => h("span", {}, label(space))) : "No spaces yet");
    ask();
  }

  async function ask() {
    const turn = ++asked;
    const drawn = dice.filter(({ colour }) => colour.value !== NO_DIE);
    const rolled = drawn.map(({ colour, number }) => ({ colour: colour.value, number: +number.value }));
    const [spaces, ...others] = [...offer.slice(shown), ...offer.slice(0, shown)].filter((one) => one.length);
    const answer = spaces && (await post("/api/tiles/fit", { dice: rolled, spaces, others }).catch(explain));
    if (turn !== asked) return;
    for (const die of dice) {
      const places = offer[shown].length > 0 && answer.places?.[drawn.indexOf(die)];
      fill(die.answer, places && verdict(places));
    }
    redraw.hidden = !answer;
    fill(redraw, answer?.places ? ruling(answer.may_redraw, others.length + 1 === offer.length) : answer);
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
  const stacks = offer.map((_, nth) => ({ value: nth, label: `Tile ${nth + 1}` }));
  return [
    choice("The tiles on offer", stacks, shown, turnTo),
    h("h3", {}, "Tap its spaces, in order round it"),
    h(
      "div",
      { class: "row" },
      adders,
      h("button", { class: "quiet", onclick: () => show([]) }, "Clear"),
      known,
    ),
    tile,
    h("h3", {}, "The roll"),
    ...dice.map(({ colour, number, answer }) => h("div", { class: "row" }, colour, number, answer)),
    redraw,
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

export async function fitCheck() {
  try {
    const box = dialog ? null : await get("/api/tiles");
    dialog ??= document.body.appendChild(sheet("Does it fit?", form(box)));
    dialog.showModal();
  } catch (error) {
    toast(explain(error));
  }
}
