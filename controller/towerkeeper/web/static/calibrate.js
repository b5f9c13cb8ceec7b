/** Calibration, a step at a time. The service holds the procedure, so every page shows the same step. */

import { explain, get, post } from "./api.js";
import { h, phrase, redraw, say, set } from "./dom.js";
import { sheet } from "./parts/dialog.js";
import { icon } from "./parts/icons.js";

/** @typedef {{kind: string, title: string, instruction: string, suggested: number | null}} Step */
/** @typedef {{steps: Step[], outcomes: (string | null)[], found: (string | null)[], last: number | null, measuring: boolean, refusal: string | null, changed: boolean}} Run */
/** @typedef {{title: string, verdict: "good" | "marginal" | "unfit", notes: string[]}} Finding */
/** @typedef {{counts_per_gram: number | null, noise_grams: number, tip_degrees: number | null}} Calibration */
/** @typedef {{calibration: Calibration, findings: Finding[], run: Run | null, coins: Record<string, number>, mock: boolean, answer?: string}} Desk */

const PATH = "/api/calibration";
const BUSY_POLL_MS = 300;
const IDLE_POLL_MS = 3000;

/** @param {Finding} finding */
const verdict = ({ title, verdict, notes }) =>
  h(
    "li",
    { class: `part ${verdict === "good" ? "good" : "bad"}` },
    h("p", { class: "verdict" }, icon(verdict === "good" ? "check" : "warning"), `${title}: ${verdict}`),
    notes.map((note) => h("p", { class: "muted" }, note)),
  );

/** @param {Desk} desk */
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

/** @param {string} label @param {() => unknown} onclick */
const button = (label, onclick, primary = false) =>
  h("button", { type: "button", class: primary && "primary", "data-key": label, onclick }, label);

/** @param {() => void} onsaved */
export function calibration(onsaved) {
  const body = h("div", { class: "stack" });
  const status = h("p", { role: "status", class: "muted" });
  const trouble = h("p", { role: "alert", class: "notice bad", hidden: true });
  const history = h("div");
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
  const heading = h("h2", {}, "Calibrate");
  const element = h(
    "section",
    { class: "card", id: "calibration" },
    heading,
    body,
    trouble,
    status,
    history,
    leaving,
  );
  /** @type {Desk | null} */
  let desk = null;
  let complaint = "";
  let sent = 0;
  let lookedAt = -Infinity;

  /** @param {string} action @param {object} [fields] */
  async function send(action, fields = {}) {
    sent += 1;
    complaint = "";
    say(trouble, ""); // So that the same refusal, given again, is brought into view again.
    try {
      desk = await post(`${PATH}/${action}`, fields);
    } catch (error) {
      complaint = explain(error);
    }
    sent += 1;
    draw();
    if (action === "save" && !complaint && desk?.calibration.counts_per_gram) onsaved();
  }

  async function look() {
    if (!element.offsetParent || (!desk?.run && performance.now() - lookedAt < IDLE_POLL_MS)) return;
    lookedAt = performance.now();
    const before = sent;
    // Being out of touch is the whole page's to tell. An answer that an action overtook is stale.
    const seen = await get(PATH).catch(() => desk);
    if (before === sent) desk = seen;
    draw();
  }

  /** @param {string} action */
  function leave(action) {
    leaving.close();
    send(action);
  }

  const cancel = () => (desk?.run?.changed ? leaving.showModal() : send("cancel"));

  /** @param {Run} run @param {number} to */
  const again = (run, to) => send("again", { step: run.outcomes.length, to });

  /** With the step in its key, the next step's is a new button, which the same double tap cannot reach.
   * @param {Run} run @param {string} label @param {() => unknown} onclick */
  const stepButton = (run, label, onclick) =>
    set(button(label, onclick), { "data-key": `${label} ${run.outcomes.length}` });

  /** @param {Run} run */
  function back(run) {
    const { last } = run;
    return last !== null && stepButton(run, "Back", () => again(run, last));
  }

  /** @param {Desk} desk @param {Step} step */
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

  /** @param {number} step */
  async function actItOut(step) {
    await send("act", { step });
    if (desk?.answer) [amount.value, unit.value] = [desk.answer, "g"];
  }

  /** @param {Desk} desk @param {Run} run @param {Step} step */
  function form(desk, run, step) {
    const number = run.outcomes.length;
    /** @param {Event} event */
    const onsubmit = (event) => {
      event.preventDefault();
      const answer = step.kind === "mass" ? `${amount.value} ${unit.value}` : amount.value;
      send("measure", { step: number, answer });
    };
    return [
      h("progress", { max: run.steps.length, value: number, "aria-label": "Steps done" }),
      h("h3", {}, `${number + 1} of ${run.steps.length}. ${step.title}`),
      h("p", {}, step.instruction),
      h(
        "form",
        { class: "stack", onsubmit },
        h("div", { class: "row" }, fields(desk, step)),
        h(
          "div",
          { class: "row" },
          desk.mock && button("Do it on the virtual table", () => actItOut(number)),
          h("button", { class: "primary", "data-key": "Measure" }, "Measure"),
          stepButton(run, "Skip", () => send("skip", { step: number })),
          back(run),
          run.changed && button("Save so far", () => send("save")),
          button("Cancel", cancel),
        ),
      ),
    ];
  }

  /** @param {Desk} desk */
  function content(desk) {
    const { run } = desk;
    if (!run) {
      const hint = "It takes about five minutes, and pauses any game. Have a known mass or some coins ready.";
      const start = button("Start calibrating", () => send("start"), true);
      return [...summary(desk), h("p", { class: "muted" }, hint), h("div", { class: "row" }, start)];
    }
    const step = run.steps[run.outcomes.length];
    if (step) return form(desk, run, step);
    const save = run.changed && button("Save", () => send("save"), true);
    const discard = button(run.changed ? "Discard" : "Close", cancel);
    return [...summary(desk), h("div", { class: "row" }, save, back(run), discard)];
  }

  function draw() {
    const shown = desk;
    if (!shown) return;
    const { run } = shown;
    // Redrawn only for a new step, so that what someone is typing stays.
    redraw(body, [shown.calibration, run?.outcomes, run?.last], () => content(shown));
    redraw(history, [run?.found, run?.outcomes], () => run && doneSoFar(run, (to) => again(run, to)));
    if (!run?.changed) leaving.close();
    const refusal = complaint || (run?.refusal ?? "");
    trouble.hidden = !refusal;
    if (refusal !== trouble.textContent) {
      say(trouble, refusal);
      if (refusal) trouble.scrollIntoView({ block: "nearest" });
    }
    say(status, run?.measuring ? "Measuring. Keep it steady…" : "");
  }

  const poll = () => look().finally(() => setTimeout(poll, BUSY_POLL_MS));
  poll();
  return element;
}
