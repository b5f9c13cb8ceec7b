/** The owner's settings. Each is sent as it is changed, and the form then shows what is truly in force. */

import { explain, get, post } from "../api.js";
import { h, redraw } from "../dom.js";
import { lookOf } from "../games/looks.js";
import { on } from "../live.js";
import { ownersOnly } from "./access.js";
import { sheet } from "./dialog.js";
import { toast } from "./toast.js";

/** @import { Game } from "../types.js" */
/** @typedef {"table" | "speech" | "imu" | "scale" | "display" | "pico" | "pins"} Section */
/** @typedef {Record<Section, Record<string, any>> & {games: Game[]}} Settings */
/** @typedef {{element: HTMLElement, show: (settings: Settings) => void}} Field */

const TITLE = "Settings";
const LEVELS = { calls: "Calls only", normal: "Normal", teaching: "Teaching: it explains every step" };
const ACCENTS = {
  en: "British",
  "en+f3": "British, higher",
  "en-us": "American",
  "en-us+f3": "American, higher",
  "en-gb-scotland": "Scottish",
};

/** Those of the dialog and those of the checklist. @type {Record<string, Field[]>} */
const fields = {};
/** Changes go one at a time, so that the last answer is the last word. @type {Promise<unknown>} */
let sending = Promise.resolve();
let unanswered = 0;

/** The games come too, since each one's default count is what its box holds. */
async function refresh() {
  const [settings, { games }] = await Promise.all([get("/api/settings"), get("/api/games")]);
  if (!unanswered) for (const field of Object.values(fields).flat()) field.show({ ...settings, games });
}

/** @param {object} patch */
function send(patch) {
  const complain = (/** @type {unknown} */ error) => toast(explain(error));
  unanswered += 1;
  sending = sending.then(async () => {
    await post("/api/settings", patch).catch(complain);
    unanswered -= 1;
    await refresh().catch(complain);
  });
}

/** @param {HTMLInputElement | HTMLSelectElement} input */
function entered(input) {
  if (input instanceof HTMLSelectElement || input.type === "text") return input.value;
  return input.type === "checkbox" ? input.checked : Number(input.value);
}

/**
 * @param {string} label @param {HTMLInputElement | HTMLSelectElement} input
 * @param {(settings: Settings) => any} read @param {(value: any) => object} patch @returns {Field}
 */
function field(label, input, read, patch) {
  const tick = input.type === "checkbox";
  let typing = false;
  input.addEventListener("input", () => {
    typing = true;
  });
  input.addEventListener("change", () => {
    typing = false;
    send(patch(entered(input)));
  });
  return {
    element: tick
      ? h("label", { class: "tick" }, input, label)
      : h("label", { class: "field" }, label, input),
    show(settings) {
      const value = read(settings);
      // The config file may name a voice that is not in the list.
      if (input instanceof HTMLSelectElement && ![...input.options].some((each) => each.value === value))
        input.append(h("option", { value }, value));
      if (!typing) Object.assign(input, tick ? { checked: value } : { value });
    },
  };
}

/** @param {string} label @param {HTMLInputElement | HTMLSelectElement} input @param {Section} section @param {string} key */
const setting = (label, input, section, key, unset = "") =>
  field(
    label,
    input,
    (settings) => settings[section][key] ?? unset,
    (value) => ({ [section]: { [key]: value } }),
  );

const tick = () => h("input", { type: "checkbox" });

/** @param {number} min @param {number} max */
const slider = (min, max) => h("input", { type: "range", min, max, step: 5 });

/** @param {Record<string, string>} labels */
const select = (labels) =>
  h(
    "select",
    {},
    Object.entries(labels).map(([value, label]) => h("option", { value }, label)),
  );

/** @param {string[]} voices Piper's. */
function soundFields(voices) {
  const natural = { "": "None", ...Object.fromEntries(voices.map((name) => [name, name])) };
  return [
    setting("Sound on the rig", tick(), "table", "sound"),
    setting("Speech as well as beeps", tick(), "speech", "enabled"),
    setting("How much it says", select(LEVELS), "speech", "level"),
    setting("Volume", slider(0, 100), "speech", "volume"),
    setting("Pace", slider(110, 260), "speech", "words_per_minute"),
    setting("Voice", select(ACCENTS), "speech", "voice"),
    ...(voices.length ? [setting("Natural voice", select(natural), "speech", "piper_voice", voices[0])] : []),
  ];
}

/** @param {Game[]} games */
function gameFields(games) {
  const offered = games.map(tick);
  const hiding = () => ({
    table: { hidden_games: games.flatMap(({ name }, nth) => (offered[nth].checked ? [] : name)) },
  });
  return games.flatMap(({ name, title, options }, nth) => [
    field(`Offer ${title}`, offered[nth], ({ table }) => !table.hidden_games.includes(name), hiding),
    ...Object.entries(lookOf(name).pieces).map(([option, label]) => {
      const { minimum: min, maximum: max } = options.properties[option];
      return field(
        label,
        h("input", { type: "number", inputmode: "numeric", min, max }),
        (settings) => settings.games[nth].options.properties[option].default,
        (count) => ({ boxes: { [name]: { [option]: count } } }),
      );
    }),
  ]);
}

/** @param {Game[]} games @param {string[]} voices */
function form(games, voices) {
  const groups = {
    Sound: soundFields(voices),
    Games: gameFields(games),
    Table: [setting("The table's name", h("input", { type: "text", maxlength: 64 }), "table", "name")],
  };
  fields.dialog = Object.values(groups).flat();
  const reset = () => send({ table: null, speech: null, boxes: null });
  return [
    h("p", { class: "muted" }, "Each change holds at once, and comes before the config file."),
    ...Object.entries(groups).flatMap(([title, each]) => [
      h("h3", {}, title),
      ...each.map(({ element }) => element),
    ]),
    h("button", { onclick: reset }, "Go back to the config file"),
  ];
}

/** Only the config file gives pins, so a tick gives the key back to it. @param {string} label @param {string} key @param {unknown} none */
const wired = (label, key, none) =>
  field(
    label,
    tick(),
    ({ pins }) => JSON.stringify(pins[key]) !== JSON.stringify(none),
    (fitted) => ({ pins: { [key]: fitted ? null : none } }),
  );

/** The checklist's fields, which say which parts the rig has. */
export function fittedParts() {
  const chips = { nau7802: "NAU7802", hx711: "HX711, behind a Pico" };
  const sensors = [
    setting("Tilt sensor (IMU)", tick(), "imu", "fitted"),
    setting("Scale", tick(), "scale", "fitted"),
    setting("Four-digit display", tick(), "display", "fitted"),
    setting("The scale's chip", select(chips), "scale", "chip"),
  ];
  const count = h("input", { type: "number", inputmode: "numeric", min: 0, max: 144 });
  const lights = [
    wired("The die's seven pips", "pips", []),
    wired("The die's colour LED", "die_rgb", []),
    wired("Ring lights", "rings", { blue: false, green: false, purple: false, yellow: false }),
    wired("Buzzer", "buzzer", false),
    setting("LEDs on a light strip, or 0", count, "pico", "strip_leds"),
  ];
  fields.parts = [...sensors, ...lights];
  const group = (/** @type {Field[]} */ each) =>
    h(
      "div",
      { class: "fitted" },
      each.map(({ element }) => element),
    );
  return { sensors: group(sensors), lights: group(lights), refresh };
}

/** A button, and the dialog that it opens. */
export function settingsDialog() {
  const body = h("div", { class: "stack settings" });
  const dialog = sheet(TITLE, body);

  async function load() {
    const [{ games }, { piper }] = await Promise.all([get("/api/games"), get("/api/settings/voices")]);
    redraw(body, [games.map((/** @type {Game} */ { name }) => name), piper], () => form(games, piper));
    await refresh();
  }

  // Another phone may have changed one, or the two buttons.
  on("settings", () => dialog.hasAttribute("open") && refresh().catch(() => {}));
  const onclick = () =>
    load().then(
      () => dialog.showModal(),
      (error) => toast(explain(error)),
    );
  return [ownersOnly(h("button", { onclick }, TITLE)), dialog];
}
