/** A new rig's way to its first game. The service says how far it has come, so nothing is ticked by hand. */

import { get } from "../api.js";
import { h, redraw, say } from "../dom.js";
import { newCall, now, on } from "../live.js";
import { ownersOnly } from "../parts/access.js";
import { button } from "../parts/follow.js";
import { icon } from "../parts/icons.js";
import { checkRow, outcome } from "../parts/self-test.js";
import { fittedParts } from "../parts/settings.js";

/** @import { Child } from "../dom.js" */
/** @import { Check } from "../parts/self-test.js" */
/** @typedef {{checks: Check[], self_test: Check[], played: boolean}} Checklist */

const PATH = "/api/checklist";

/** Sends the owner of a rig that has never played to the checklist, unless they asked for another view. */
export async function openIfNew() {
  if (location.hash || !(await get("/api/access")).owner || (await get(PATH)).played) return;
  location.replace("#checklist");
}

/** @param {number} number @param {string} title @param {...Child} content */
function step(number, title, ...content) {
  const [mark, status] = [h("span", { class: "mark" }, number), h("small", { class: "muted" })];
  const body = h("div", { class: "stack" }, ...content);
  const element = h(
    "details",
    { class: "card" },
    h("summary", {}, mark, h("span", {}, h("b", {}, title), status)),
    body,
  );
  /** @param {boolean} done @param {string} words */
  function show(done, words) {
    element.classList.toggle("done", done);
    redraw(mark, done, () => (done ? icon("check") : number));
    say(status, words);
  }
  return { element, body, show };
}

/** @param {Record<"selfTest" | "calibration", HTMLElement>} cards The Rig view's, which this one borrows. */
export function checklistView(cards) {
  const fitted = fittedParts();
  const [failures, passes] = [h("ul", { class: "stack" }), h("ul", { class: "stack" })];
  const [testSlot, calibrationSlot] = [h("div"), h("div")];
  const steps = [
    step(
      1,
      "Check the parts",
      h("p", {}, "Untick what your rig does not have, and keep the table still."),
      fitted.sensors,
      failures,
      h("details", {}, h("summary", {}, "What passed"), passes),
    ),
    step(
      2,
      "Try the lights and buttons",
      h("div", { class: "stack between" }, h("p", {}, "Untick what your rig does not have."), fitted.lights),
      testSlot,
    ),
    step(3, "Calibrate", calibrationSlot),
    step(
      4,
      "Play a first game",
      h(
        "p",
        {},
        "Stand the tower on the plate. The rig then calls each move, and Undo takes a wrong call back.",
      ),
      h(
        "div",
        {},
        button("Choose a game", () => location.assign("#new"), true),
      ),
    ),
  ];
  const [parts, lights, calibration, game] = steps;
  const next = (/** @type {number} */ nth) =>
    button("Next step", () => unfold(steps[nth + 1]), false, `Next ${nth}`);
  for (const nth of [0, 1, 2]) steps[nth].body.append(h("div", { class: "between" }, next(nth)));
  const list = h(
    "div",
    { class: "stack" },
    steps.map(({ element }) => element),
  );
  const element = h(
    "div",
    { class: "view checklist" },
    h("div", { class: "heading" }, h("h1", {}, "Set up your rig"), h("a", { href: "#new" }, "Not now")),
    h("p", { class: "muted" }, "The rig's owner can open this list at any time, under Rig."),
    ownersOnly(list),
  );
  let arriving = false;

  /** @param {{element: HTMLElement} | undefined} chosen */
  function unfold(chosen) {
    for (const each of steps) each.element.open = each === chosen;
    if (!arriving) chosen?.element.scrollIntoView({ block: "nearest" });
  }

  /** @param {Checklist} checklist */
  function draw({ checks, self_test, played }) {
    const gain = checks.find(({ check }) => check === "calibration");
    const others = checks.filter((check) => check !== gain);
    const toRead = others.filter(({ ok, remedy }) => !ok || remedy);
    redraw(failures, toRead, () => toRead.map(checkRow));
    redraw(passes, others, () => others.filter((check) => !toRead.includes(check)).map(checkRow));
    parts.show(
      others.every(({ ok }) => ok),
      outcome(others),
    );
    const tested = self_test.length > 0;
    lights.show(
      tested && self_test.every(({ ok }) => ok),
      tested ? outcome(self_test) : "Not tried since the rig started.",
    );
    const weighs = gain?.ok ? "The scale is calibrated." : "The scale is not calibrated yet.";
    calibration.show(gain?.ok ?? true, gain ? weighs : "There is no scale to calibrate.");
    game.show(played, played ? "This rig has played." : "No game yet.");
    if (arriving) unfold(steps.find(({ element }) => !element.classList.contains("done")));
    arriving = false;
  }

  function look() {
    if (!list.offsetParent) return;
    // Being out of touch is the whole page's to tell.
    if (arriving) fitted.refresh().catch(() => {});
    get(PATH).then(draw, () => {});
  }

  on("health", look);
  on("state", () => element.classList.toggle("busy", now.calibrating));
  on("settings", () => list.offsetParent && fitted.refresh().catch(() => {}));
  // A screen that was left here follows a game that begins elsewhere.
  on("state", () => now.state && newCall()?.kind === "start" && !element.hidden && location.assign("#play"));
  return {
    element,
    enter() {
      testSlot.append(cards.selfTest);
      calibrationSlot.append(cards.calibration);
      arriving = true;
      look();
    },
  };
}
