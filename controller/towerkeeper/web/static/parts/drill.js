/** The drill, and its report card. The service leads it, so every page shows the same step. */

import { h, redraw, say } from "../dom.js";
import { now } from "../live.js";
import { speak } from "../speech.js";
import { sheet } from "./dialog.js";
import { button, follow } from "./follow.js";
import { choice } from "./radio-group.js";

/** @typedef {{right: number, asked: number, wrong: number}} Marks */
/** @typedef {{game: string, before: Marks, after: Marks, kept: boolean, advice: string[]}} Card */
/** @typedef {{number: number, step: {instruction: string}, done: number, left: number, remark: string}} Run */
/** @typedef {{game: string, title: string, preparation: string}} Offer */
/**
 * @typedef {{games: Offer[], run: Run | null, learning: boolean, card: Card | null, verdict: string | null,
 *   problem: string | null, mock: boolean}} Drill
 */

/** @param {string} when @param {Marks} marks */
const row = (when, { right, asked, wrong }) =>
  h(
    "tr",
    {},
    h("th", { scope: "row" }, when),
    [right, asked, wrong].map((count) => h("td", {}, count)),
  );

/** @param {Card} card @param {string | null} verdict */
const reportCard = ({ before, after, kept, advice }, verdict) => [
  h("h3", {}, "Report card"),
  h(
    "table",
    { class: "marks" },
    h("caption", { class: "muted" }, "From calls that it did not learn from"),
    h(
      "tr",
      {},
      h("td"),
      ["Right", "Asked", "Wrong"].map((word) => h("th", { scope: "col" }, word)),
    ),
    row("Before", before),
    row("After", after),
  ),
  h("p", { class: kept ? "notice" : "notice bad" }, verdict),
  advice.length ? h("h3", {}, "What to change") : h("p", {}, "Nothing on the rig needs changing."),
  ...advice.map((line) => h("p", {}, line)),
];

export function drill() {
  const body = h("div", { class: "stack" });
  const progress = h("progress", { "aria-label": "Steps done" });
  const count = h("p", { class: "muted" });
  const order = h("p", { class: "step", role: "status" });
  const remark = h("p", { class: "remark", role: "status" });
  const preparation = h("p", { class: "muted" });
  const offer = h("p", { class: "notice", hidden: true }, "Calibrated. Next, let the rig learn this table.");
  const element = h("section", { class: "card", id: "drill" }, h("h2", {}, "Drill"), offer, body);
  const { trouble, send } = follow("/api/drill", () => !!element.offsetParent, draw);
  const stopping = sheet(
    "Stop the drill?",
    h("p", { class: "muted" }, "Nothing is learnt from the steps so far."),
    h(
      "div",
      { class: "row" },
      button("Go on drilling", () => stopping.close(), true),
      button("Stop it", () => send("cancel")),
    ),
  );
  element.append(trouble, stopping);
  let number = -1;

  /** @param {Offer[]} games */
  function start(games) {
    let chosen = games.find(({ game }) => game === now.state?.game) ?? games[0];
    const choose = (/** @type {Offer} */ game) => {
      chosen = game;
      say(preparation, game.preparation);
    };
    const options = games.map((game) => ({ value: game, label: game.title }));
    choose(chosen);
    const begin = button("Start the drill", () => send("start", { game: chosen.game }), true);
    return [
      h("p", {}, "Put pieces on, lift them and knock them off, so that the rig learns your table and hands."),
      choice("Game to learn", options, chosen, choose),
      preparation,
      h("div", { class: "row" }, begin),
    ];
  }

  /** The buttons stay as the steps go by, so that none is asleep when it is needed. @param {boolean} mock */
  const steps = (mock) => [
    progress,
    count,
    order,
    remark,
    h(
      "div",
      { class: "row" },
      mock && button("Do this step", () => send("act", { step: number })),
      mock && button("Do them all", () => send("act", { step: number, all: true })),
      button("Leave the last out", () => send("strike", { step: number })),
      button("Skip", () => send("skip", { step: number })),
      button("Stop", () => stopping.showModal()),
    ),
  ];

  /** @param {Drill} drill */
  function content({ games, run, learning, card, verdict, problem, mock }) {
    if (run) return steps(mock);
    if (learning)
      return h("p", { role: "status" }, "Take the pieces off. It is learning, for up to a minute…");
    if (!card && !problem) return start(games);
    const close = h("div", { class: "row" }, [button("Close the report", () => send("cancel"))]);
    return [...(card ? reportCard(card, verdict) : [h("p", { class: "notice bad" }, problem)]), close];
  }

  /** @param {Drill} drill */
  function draw(drill) {
    const { run, learning } = drill;
    redraw(body, { ...drill, run: !!run }, () => content(drill));
    if (run) {
      offer.hidden = true;
      [progress.max, progress.value] = [run.done + run.left, run.done];
      say(count, `Step ${Math.min(run.done + 1, progress.max)} of ${progress.max}`);
      say(order, run.step.instruction);
      say(remark, run.remark);
      if (run.number !== number) speak(run.remark, run.step.instruction);
    } else stopping.close();
    number = run?.number ?? -1;
    return !!run || learning;
  }

  return {
    element,
    offer() {
      offer.hidden = false;
      element.scrollIntoView({ block: "nearest" });
    },
  };
}
