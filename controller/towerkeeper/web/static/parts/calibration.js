/** The calibration's controls, and what it has found. */

import { h, phrase, say } from "../dom.js";
import { sheet } from "./dialog.js";
import { button } from "./follow.js";
import { guidedCard, stepButton } from "./guided.js";
import { icon } from "./icons.js";

/** @import { Run as AnyRun, Session, Step } from "./guided.js" */

/** @typedef {AnyRun & {steps: Step[], found: (string | null)[], last: number | null, measuring: boolean, changed: boolean}} Run */
/** @typedef {{title: string, verdict: "good" | "marginal" | "unfit", notes: string[]}} Finding */
/** @typedef {{counts_per_gram: number | null, noise_grams: number, tip_degrees: number | null}} Result */
/** @typedef {Session & {run: Run | null, calibration: Result, findings: Finding[], coins: Record<string, number>, answer?: string}} Calibration */

/** @param {Finding} finding */
const verdict = ({ title, verdict, notes }) =>
  h(
    "li",
    { class: `part ${verdict === "good" ? "good" : "bad"}` },
    h("p", { class: "verdict" }, icon(verdict === "good" ? "check" : "warning"), `${title}: ${verdict}`),
    notes.map((note) => h("p", { class: "muted" }, note)),
  );

/** @param {Calibration} session */
function summary({ calibration: { counts_per_gram, noise_grams, tip_degrees }, findings }) {
  const scale = counts_per_gram
    ? `The scale gives ${Math.round(counts_per_gram)} counts a gram.`
    : "The scale is not calibrated, so calls are by hand.";
  return [
    h("p", {}, scale, tip_degrees && ` A tip is ${tip_degrees}° or more.`),
    noise_grams > 0 && h("ul", { class: "stack" }, findings.map(verdict)),
  ];
}

/** @param {Run} run @param {(step: number) => unknown} again */
const doneSoFar = ({ steps, found }, again) =>
  h(
    "ol",
    { class: "events found" },
    steps.map(({ kind, title }, index) =>
      found[index] && kind !== "zero" && kind !== "upright"
        ? h(
            "li",
            {},
            h("span", {}, h("b", {}, title), " ", h("span", { class: "muted" }, found[index])),
            h(
              "button",
              { class: "small", "aria-label": `${title} again`, onclick: () => again(index) },
              "Again",
            ),
          )
        : null,
    ),
  );

/** @param {() => void} onsaved */
export function calibration(onsaved) {
  const status = h("p", { role: "status", class: "muted" });
  const amount = h("input", { type: "text", inputmode: "decimal", autocomplete: "off", maxlength: 12 });
  const unit = h("select");
  const leaving = sheet(
    "Discard what has been measured?",
    h("p", { class: "muted" }, "If you save, each step that is not done keeps its earlier value."),
    h(
      "div",
      { class: "row" },
      button("Save it", () => leave("save"), true),
      button("Discard it", () => leave("cancel")),
      button("Go on calibrating", () => leaving.close()),
    ),
  );
  const { element, send } = guidedCard(
    "calibration",
    "Calibrate",
    (/** @type {Calibration} */ { calibration, run }) => [calibration, run?.number, run?.found, run?.last],
    content,
    ({ run, answer }) => {
      if (!run?.changed) leaving.close();
      if (answer) [amount.value, unit.value] = [answer, "g"];
      say(status, run?.measuring ? "Measuring. Keep it steady…" : "");
    },
  );
  element.append(leaving);

  /** @param {"save" | "cancel"} action */
  async function leave(action) {
    leaving.close();
    if ((await send(action)) && action === "save") onsaved();
  }

  /** @param {Run} run */
  const cancel = (run) => (run.changed ? leaving.showModal() : leave("cancel"));

  /** @param {Run} run @param {number} to */
  const again = (run, to) => send("again", { step: run.number, to });

  /** @param {Run} run */
  function back(run) {
    const { last } = run;
    return last !== null && stepButton(run, "Back", () => again(run, last));
  }

  /** @param {Calibration} session @param {Step} step */
  function fields({ coins }, step) {
    amount.value = String(step.suggested ?? "");
    if (step.kind !== "mass") return [step.suggested && h("label", { class: "field" }, "How many", amount)];
    unit.replaceChildren(
      h("option", { value: "g" }, "grams"),
      ...Object.entries(coins).map(([coin, grams]) =>
        h(
          "option",
          { value: `x ${coin}` },
          `${phrase(coin).replace(/^U./, (land) => land.toUpperCase())} coins (${grams} g)`,
        ),
      ),
    );
    return [
      h("label", { class: "field" }, "How much", amount),
      h("label", { class: "field" }, "Counted in", unit),
    ];
  }

  /** @param {Calibration} session @param {Run} run @param {Step} step */
  function form(session, run, step) {
    /** @param {Event} event */
    const onsubmit = (event) => {
      event.preventDefault();
      const answer = step.kind === "mass" ? `${amount.value} ${unit.value}` : amount.value;
      send("measure", { step: run.number, answer });
    };
    return h(
      "form",
      { class: "stack", onsubmit },
      h("div", { class: "row" }, fields(session, step)),
      h(
        "div",
        { class: "row" },
        session.mock && button("Do it on the virtual table", () => send("act", { step: run.number })),
        h("button", { class: "primary", "data-key": "Measure" }, "Measure"),
        stepButton(run, "Skip", () => send("skip", { step: run.number })),
        back(run),
        run.changed && button("Save so far", () => leave("save")),
        button("Cancel", () => cancel(run)),
      ),
      status,
    );
  }

  /** @param {Calibration} session @returns {import("../dom.js").Child} */
  function content(session) {
    const { run } = session;
    if (!run) {
      const hint = "It takes about five minutes, and pauses any game. Have a known mass or some coins ready.";
      const start = button("Start calibrating", () => send("start"), true);
      return [...summary(session), h("p", { class: "muted" }, hint), h("div", { class: "row" }, start)];
    }
    const history = doneSoFar(run, (to) => again(run, to));
    if (run.step) return [form(session, run, run.step), history];
    const save = run.changed && button("Save", () => leave("save"), true);
    const discard = button(run.changed ? "Discard" : "Close", () => cancel(run));
    return [...summary(session), h("div", { class: "row" }, save, back(run), discard), history];
  }

  return element;
}
