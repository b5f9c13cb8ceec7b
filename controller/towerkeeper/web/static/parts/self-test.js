/** The self-test of the lights and buttons, and what it found. */

import { h, phrase } from "../dom.js";
import { rigConsole } from "../virtual/console.js";
import { button } from "./follow.js";
import { guidedCard, stepButton } from "./guided.js";
import { icon } from "./icons.js";

/** @import { Session } from "./guided.js" */
/** @typedef {{check: string, ok: boolean, detail: string, remedy: string}} Check */
/** @typedef {Session & {checks: Check[]}} SelfTest */

/** One of `doctor`'s checks, under a name that a newcomer can read. @param {Check} check */
export const checkRow = ({ check, ok, detail, remedy }) =>
  h(
    "li",
    { class: `check ${ok ? "good" : "bad"}` },
    h(
      "p",
      { class: "verdict" },
      icon(ok ? "check" : "warning"),
      phrase(check.replace("imu", "tilt sensor").replace("i2c", "I2C")),
    ),
    h("p", { class: "muted" }, detail),
    remedy && h("p", {}, remedy),
  );

/** @param {Check[]} checks */
export function outcome(checks) {
  const failed = checks.filter(({ ok }) => !ok).length;
  return failed
    ? `${failed} of ${checks.length} checks failed.`
    : `${checks.length} of ${checks.length} checks passed.`;
}

export function selfTest() {
  /** @type {HTMLElement | undefined} */
  let virtual;
  const { element, send } = guidedCard(
    "self-test",
    "Lights and buttons",
    (/** @type {SelfTest} */ { run, checks }) => [run?.number, checks],
    content,
    () => {},
  );

  /** @param {SelfTest} session @returns {import("../dom.js").Child} */
  function content({ run, checks, mock }) {
    if (!run) {
      const hint = "The rig shows each light in turn, and you say whether it is right. It takes a minute.";
      const failed = checks.filter(({ ok }) => !ok);
      return [
        h("p", { class: "muted" }, checks.length ? outcome(checks) : hint),
        failed.length > 0 && h("ul", { class: "stack" }, failed.map(checkRow)),
        h(
          "div",
          {},
          button(checks.length ? "Test again" : "Start the test", () => send("start"), !checks.length),
        ),
      ];
    }
    const step = run.number;
    if (mock && !virtual) virtual = rigConsole();
    return [
      virtual,
      h(
        "div",
        { class: "row" },
        run.step?.kind === "look" && [
          button("Yes", () => send("answer", { step, seen: true }), true, `Yes ${step}`),
          stepButton(run, "No", () => send("answer", { step, seen: false })),
        ],
        stepButton(run, "Skip", () => send("skip", { step })),
        button("Cancel", () => send("cancel")),
      ),
    ];
  }

  return element;
}
