/** The rig: live plots, what the sensors last told, and the health of each part. */

import { fill, h, phrase, redraw, say } from "../dom.js";
import { now, on } from "../live.js";
import { ownersOnly } from "../parts/access.js";
import { admitScreen } from "../parts/admit-screen.js";
import { backupCard } from "../parts/backup.js";
import { calibration } from "../parts/calibration.js";
import { fixed, lineChart } from "../parts/chart.js";
import { disputes } from "../parts/disputes.js";
import { drill } from "../parts/drill.js";
import { icon } from "../parts/icons.js";
import { profiles } from "../parts/profiles.js";
import { recording } from "../parts/recording.js";
import { selfTest } from "../parts/self-test.js";
import { settingsDialog } from "../parts/settings.js";

/** @import { Health, Reading, Sensed, Sensor } from "../types.js" */

const WINDOW_S = 20;
const EVENTS_SHOWN = 6;
/** @type {["imu" | "scale" | "display" | "pico", string][]} */
const PARTS = [
  ["imu", "Tilt sensor"],
  ["scale", "Scale"],
  ["display", "Display"],
  ["pico", "Pico"],
];

/** @param {string} name @param {boolean | null} ok @param {string} verdict @param {(string | null | false)[]} lines */
const part = (name, ok, verdict, ...lines) =>
  h(
    "li",
    {
      id: `part-${name.toLowerCase().replace(" ", "-")}`,
      class: `card part ${ok === null ? "absent" : ok ? "good" : "bad"}`,
    },
    h("h2", {}, name),
    h("p", { class: "verdict" }, ok !== null && icon(ok ? "check" : "warning"), verdict),
    lines.map((line) => (line ? h("p", { class: "muted" }, line) : null)),
  );

/** @param {string} name @param {Sensor} sensor */
function sensorCard(name, { fitted, ok, faulty, rate, lost, detail, remedy }) {
  if (!fitted) return part(name, null, "Not fitted");
  const flow = (rate > 0 || lost > 0) && `${Math.round(rate)} samples/s, ${lost}\u00a0lost`;
  const verdict = ok ? (faulty ? "Needs a look" : "Working") : "Not working";
  return part(name, ok && !faulty, verdict, flow, detail, remedy);
}

/** @param {Health} health */
const cards = (health) => [
  ...PARTS.map(([key, name]) => sensorCard(name, health[key])),
  part("Calibration", health.calibrated, health.calibrated ? "Calibrated" : "Not calibrated"),
  part("Journal", health.saved, health.saved ? "Saving" : "Not saving", health.problem),
];

/** @param {Sensed} event */
const told = ({ event, grams, sure, why }) =>
  h(
    "li",
    {},
    h("b", {}, phrase(event), sure ? "" : "?", grams ? ` ${grams > 0 ? "+" : ""}${fixed(grams)} g` : ""),
    " ",
    h("span", { class: "muted" }, why),
  );

export function rigView() {
  const [weight, tilt] = [lineChart("Weight", " g", 4), lineChart("Tilt", "°", 4)];
  const version = h("p", { class: "muted" });
  const drillCard = drill();
  const guided = { calibration: ownersOnly(calibration(drillCard.offer)), selfTest: ownersOnly(selfTest()) };
  const firstPair = h("div", { class: "pair" }, guided.calibration, ownersOnly(drillCard.element));
  const lastPair = h("div", { class: "pair" }, guided.selfTest, ownersOnly(backupCard()));
  const checklist = ownersOnly(h("a", { class: "button", href: "#checklist" }, "Checklist"));
  const parts = h("ul", { class: "parts" });
  const events = h("ol", { class: "events" }, h("li", { class: "muted" }, "Nothing since this page opened."));
  /** @type {Reading[]} */
  let readings = [];
  /** @type {Sensed[]} */
  let sensed = [];

  const element = h(
    "div",
    { class: "view" },
    h(
      "div",
      { class: "heading" },
      h("h1", {}, "The rig"),
      h("div", { class: "row" }, checklist, settingsDialog(), admitScreen()),
    ),
    h("div", { class: "card plots" }, weight.element, tilt.element),
    parts,
    firstPair,
    h("div", { class: "pair" }, ownersOnly(profiles()), ownersOnly(recording())),
    h(
      "div",
      { class: "pair" },
      ownersOnly(disputes()),
      h("section", { class: "card" }, h("h2", {}, "What the sensors told"), events),
    ),
    lastPair,
    version,
  );

  function plot() {
    const { at, grams, tilt_degrees } = now.reading;
    /** @type {[number, string][]} */
    const labels = [
      [at - WINDOW_S, `${WINDOW_S} s ago`],
      [at, "now"],
    ];
    const frame = { from: at - WINDOW_S, to: at, labels };
    weight.draw(
      readings.map((reading) => [reading.at, reading.grams]),
      frame,
    );
    tilt.draw(
      readings.map((reading) => [reading.at, reading.tilt_degrees]),
      { ...frame, tip: now.tipDegrees },
    );
    weight.read(grams);
    tilt.read(tilt_degrees);
  }

  on("reading", () => {
    const { at } = now.reading;
    readings = [...readings.filter((old) => old.at > at - WINDOW_S && old.at < at), now.reading];
    if (!element.hidden) plot();
  });
  on(["health", "link"], () => {
    const health = now.link === "live" ? now.health : null;
    redraw(parts, health, () =>
      health ? cards(health) : PARTS.map(([, name]) => part(name, null, "Not known")),
    );
    if (health) say(version, `Towerkeeper ${health.version}`);
    if (!health) for (const chart of [weight, tilt]) chart.read(null);
  });
  on("event", () => {
    if (!now.event?.final) return;
    sensed = [now.event, ...sensed].slice(0, EVENTS_SHOWN);
    fill(events, sensed.map(told));
  });
  function enter() {
    // The checklist may have borrowed them.
    firstPair.prepend(guided.calibration);
    lastPair.prepend(guided.selfTest);
    plot();
  }
  return { element, enter, guided };
}
