/** What is wrong with the rig, in a line each. Each leads to the card of the Rig view that has its remedy. */

import { h, redraw } from "../dom.js";
import { now, on } from "../live.js";
import { icon } from "./icons.js";

/** @import { Sensor } from "../types.js" */
/** @typedef {[text: string, card: string]} RigWarning */

/** @param {Sensor | undefined} sensor @param {string} name */
const sensorWarning = (sensor, name, broken = `${name} is not working.`) =>
  sensor?.fitted && (sensor.ok ? sensor.faulty && `${name} needs a look.` : broken);

function found() {
  const { scale, imu, calibrated } = now.health ?? {};
  /** @type {[string | false | null | undefined, string][]} */
  const all = [
    [now.state && !now.state.saved && "This game is not being saved.", "part-journal"],
    [sensorWarning(scale, "The scale", "The scale is not working: make calls by hand."), "part-scale"],
    [scale?.ok && !calibrated && "The rig is not calibrated: make calls by hand.", "calibration"],
    [sensorWarning(imu, "The tilt sensor"), "part-tilt-sensor"],
  ];
  return /** @type {RigWarning[]} */ (all.filter(([text]) => text));
}

/** @param {RigWarning} warning */
function notice([text, card]) {
  // By then the view is shown, from its top.
  const arrive = () => document.getElementById(card)?.scrollIntoView();
  const onclick = () => addEventListener("hashchange", arrive, { once: true });
  return h("a", { class: "notice bad", href: "#rig", onclick }, icon("warning"), text);
}

export function rigWarnings() {
  const element = h("div", { class: "warnings", role: "status" });
  on(["state", "health"], () => redraw(element, found(), () => found().map(notice)));
  return element;
}
