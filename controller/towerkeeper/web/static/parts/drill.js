/** The drill's controls, and its report card. */

import { h, say } from "../dom.js";
import { now } from "../live.js";
import { sheet } from "./dialog.js";
import { button } from "./follow.js";
import { guidedCard, stepButton } from "./guided.js";
import { choice } from "./radio-group.js";

/** @import { Run, Session } from "./guided.js" */

/** @typedef {{right: number, asked: number, wrong: number}} Marks */
/** @typedef {{before: Marks, after: Marks, kept: boolean, advice: string[]}} Report */
/** @typedef {{game: string, title: string, preparation: string}} Offer */
/** @typedef {Session & {games: Offer[], learning: boolean, card: Report | null, verdict: string | null}} Drill */

/** @param {string} when @param {Marks} marks */
const row = (when, { right, asked, wrong }) =>
  h(
    "tr",
    {},
    h("th", { scope: "row" }, when),
    [right, asked, wrong].map((count) => h("td", {}, count)),
  );

/** @param {Report} report @param {string | null} verdict */
const reportCard = ({ before, after, kept, advice }, verdict) => [
  h("h3", {}, "Report card"),
  h(
    "table",
    { class: "marks" },
    h("caption", { class: "muted" }, "How the drill's steps were called"),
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
  const preparation = h("p", { class: "muted" });
  const offer = h("p", { class: "notice", hidden: true }, "Calibrated. Next, check the rig on this table.");
  const stopping = sheet(
    "Stop the drill?",
    h("p", { class: "muted" }, "The steps so far will change nothing."),
    h(
      "div",
      { class: "row" },
      button("Go on drilling", () => stopping.close(), true),
      button("Stop it", () => send("cancel")),
    ),
  );
  const { element, send } = guidedCard(
    "drill",
    "Drill",
    (/** @type {Drill} */ { run, learning, card }) => [run?.number, learning, card],
    content,
    ({ run }) => (run ? offer.toggleAttribute("hidden", true) : stopping.close()),
  );
  element.firstElementChild?.after(offer);
  element.append(stopping);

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
      h("p", {}, "Put pieces on, lift them and knock them off. The rig measures itself on your table."),
      choice("Game", options, chosen, choose),
      preparation,
      h("div", { class: "row" }, begin),
    ];
  }

  /** @param {Run} run @param {boolean} mock */
  function controls(run, mock) {
    const step = run.number;
    return h(
      "div",
      { class: "row" },
      mock && button("Do this step", () => send("act", { step })),
      mock && button("Do them all", () => send("act", { step, all: true })),
      button("Leave the last out", () => send("strike", { step })),
      stepButton(run, "Skip", () => send("skip", { step })),
      button("Stop", () => stopping.showModal()),
    );
  }

  /** @param {Drill} drill @returns {import("../dom.js").Child} */
  function content({ games, run, learning, card, verdict, mock }) {
    if (run) return controls(run, mock);
    if (learning) return h("p", { role: "status" }, "Take the pieces off. The report takes a few seconds…");
    if (!card) return start(games);
    const close = button("Close the report", () => send("cancel"));
    return [...reportCard(card, verdict), h("div", { class: "row" }, close)];
  }

  return {
    element,
    offer() {
      offer.hidden = false;
      element.scrollIntoView({ block: "nearest" });
    },
  };
}
