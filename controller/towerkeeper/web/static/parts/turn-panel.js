/** Whose turn it is, what to do now, and the buttons for it. */

import { post } from "../api.js";
import { callButton, orderButton, play, takeBackEarlier } from "../commands.js";
import { counted, h, redraw, say, set } from "../dom.js";
import { lookOf } from "../games/looks.js";
import { instruction } from "../instruction.js";
import { newCall, now, on } from "../live.js";
import { seatPaint } from "./colours.js";
import { die } from "./die.js";
import { fixButton } from "./fix-score.js";
import { rigWarnings } from "./rig-warnings.js";
import { toolbar } from "./toolbar.js";
import { trophy } from "./trophy.js";

/** @import { Move, State } from "../types.js" */

// More than these go in two columns of smaller buttons, so that a TV shows them all.
const FEW_ANSWERS = 4;

const weighing = () => !now.health || (now.health.scale.ok && now.health.calibrated);

/**
 * The scale's calls keep their buttons in a drawer while it works. It never repeats a win that was taken back.
 * @param {State} state @param {Move} move
 */
const sensed = ({ call }, { move }) =>
  weighing() && (move === "placed" || move === "removed" || (move === "settled" && call?.kind !== "undo"));

/**
 * In two parts, so that a long name is cut short and what became of them is not.
 * @param {State} state @returns {[who: string, fate?: string]}
 */
function headline(state) {
  const { over, winners, losers } = state;
  const look = lookOf(state.game);
  if (!over) return [look.headline(state)];
  if (!winners.length) return ["The tower", "wins"];
  if (!losers.length) return winners.length > 1 ? ["Everyone", "wins!"] : ["You", "win!"];
  if (look.findsLoser && losers.length === 1) return [losers[0], "loses"];
  return winners.length === 1 ? [winners[0], "wins!"] : ["Game over"];
}

/** The evening's score, from the second game on. @param {State} state */
function seriesScore({ series: { wins, games }, over }) {
  if (games < (over ? 2 : 1)) return null;
  const [ranked, of] = [Object.entries(wins).sort(([, a], [, b]) => b - a), `of ${counted(games, "game")}`];
  if (ranked.every(([, won]) => won === ranked[0][1])) return `Series: all have won ${ranked[0][1]} ${of}`;
  const winners = ranked.filter(([, won]) => won > 0);
  return [
    `Series, ${games} played: `,
    ...winners.flatMap(([name, won], nth) => [nth > 0 && ", ", h("bdi", {}, name), ` ${won}`]),
  ];
}

/** @param {State} state */
const earlierUndo = ({ undoes_earlier: text, question }) =>
  text && !question && orderButton({ class: "earlier-undo" }, `Take back: ${text}`, takeBackEarlier);

/** @param {State} state */
function actions(state) {
  const { game, question } = state;
  if (now.calibrating) return h("a", { class: "button", href: "#rig" }, "To the steps");
  if (question) {
    const answers = question.choices.map((label, choice) =>
      orderButton(
        { class: "primary", "data-key": `${question.text} ${label}` },
        h("span", { class: "name" }, label),
        () => post("/api/answers", { question: question.id, choice }),
      ),
    );
    return answers.length > FEW_ANSWERS ? h("div", { class: "answers" }, answers) : answers;
  }
  if (state.over) {
    return [
      orderButton({ class: "primary big" }, "Rematch", () => play(state.rematch)),
      h("a", { class: "button", href: "#new" }, "Another game"),
    ];
  }
  if (state.paused) return orderButton({ class: "primary big" }, "Carry on", () => post("/api/resume"));
  const next = state.by_hand
    .slice(0, 1)
    .filter(({ moves }) => !moves.some((move) => sensed(state, move)))
    .map(callButton);
  const usual = [lookOf(game).actions(state, next)].flat();
  if (!state.mismatch) return usual;
  // A roll may be all that is missing, so its button stays where it was.
  const keep = orderButton({}, "Keep the table as it is", () => post("/api/matches"));
  return [...usual, h("div", { class: "remedies" }, fixButton(state), keep)];
}

export function turnPanel() {
  const [cube, emblem] = [die(), h("div", { class: "emblem" })];
  const [title, name, prompt] = [
    h("p", { class: "eyebrow" }),
    h("h1", { dir: "auto" }),
    h("p", { class: "prompt" }),
  ];
  const [buttons, series] = [h("div", { class: "actions" }), h("div", { class: "series" })];
  const words = h("div", { class: "words" }, title, name, h("div", { "aria-live": "polite" }, prompt));
  const element = h(
    "section",
    { class: "turn" },
    cube.element,
    emblem,
    words,
    buttons,
    series,
    rigWarnings(),
    toolbar(),
  );

  function showDie() {
    const { state } = now;
    if (!state) return;
    const look = lookOf(state.game);
    const faces = look.faces(state);
    const triumph = state.winners.length > 0 && !look.findsLoser;
    cube.element.hidden = state.over || !faces.length;
    cube.show(look.face(state), faces);
    redraw(emblem, state, () => (state.over ? triumph && trophy() : look.emblem(state)));
  }

  on(["state", "health"], () => {
    const { state } = now;
    if (!state) return;
    const mood = state.question ? "asking" : state.mismatch ? "puzzled" : null;
    const [who, fate] = headline(state);
    const seat = state.players.indexOf(who);
    set(element, {
      "data-mood": mood,
      "data-next": state.by_hand[0]?.moves[0].move,
      "--paint": seat < 0 ? "var(--gold)" : seatPaint(seat),
    });
    set(name, { "--letters": who.length });
    say(title, lookOf(state.game).title(state));
    redraw(name, [who, fate], () => [h("span", {}, who), fate && ` ${fate}`]);
    say(prompt, instruction(state));
    redraw(series, [state.series, state.over], () => seriesScore(state));
    const { question, over, paused, mismatch, by_hand, players, absent, options, phase } = state;
    const offered = [
      now.calibrating,
      question?.id,
      over,
      paused,
      !mismatch,
      by_hand,
      players,
      absent,
      options,
      phase,
      state.undoes_earlier,
    ];
    redraw(buttons, [offered, by_hand[0]?.moves.map((move) => sensed(state, move))], () =>
      [actions(state), earlierUndo(state)].flat(),
    );
    showDie();
  });
  on("state", () => newCall()?.kind === "roll" && cube.tumble());
  return element;
}
