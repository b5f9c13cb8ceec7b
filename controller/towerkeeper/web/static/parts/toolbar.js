/** Every way to set the referee right. Each keeps its place, whether or not it can be used. */

import { post } from "../api.js";
import { orderButton, play, takeBack } from "../commands.js";
import { h, outdated, redraw, set } from "../dom.js";
import { lookOf } from "../games/looks.js";
import { now, on } from "../live.js";
import { sheet } from "./dialog.js";
import { fix, fixButton } from "./fix-score.js";
import { icon } from "./icons.js";
import { playersDialog } from "./players-dialog.js";
import { replay } from "./replay.js";

function byHand() {
  const [score, calls] = [h("div", { class: "stack" }), h("div", { class: "row" })];
  const dialog = sheet("Make a call by hand", score, calls);
  const button = h("button", { onclick: () => dialog.showModal() }, icon("hand"), "By hand");
  on("state", () => {
    const { state } = now;
    if (!state) return;
    button.disabled = state.over;
    const moves = !lookOf(state.game).allAtOnce(state) && state.moves;
    // Its calls were for the game as it stood.
    if (outdated(dialog, [state.by_hand, state.question?.text, moves])) dialog.close();
    redraw(score, !state.counts?.length, () => fixButton(state));
    redraw(calls, state.by_hand, () =>
      state.by_hand.map(({ label, moves }) =>
        orderButton({}, label, () => play(...moves).finally(() => dialog.close())),
      ),
    );
  });
  return [button, dialog];
}

function lastFall() {
  const again = replay();
  const dialog = sheet("The last fall", again.element);
  const onclick = () => {
    dialog.showModal();
    if (now.fall) again.show(now.fall);
  };
  const button = h("button", { onclick }, icon("replay"), "Replay");
  on("fall", () => set(button, { disabled: !now.fall }));
  return [button, dialog];
}

export function toolbar() {
  const undo = orderButton({}, [icon("undo"), "Undo"], takeBack);
  const pause = orderButton({}, null, () => post(now.state?.paused ? "/api/resume" : "/api/pause"));
  on("state", () => {
    if (!now.state) return;
    const { undoes, question, over, paused } = now.state;
    // The call before a question is not what is in doubt.
    undo.disabled = !undoes || Boolean(question) || now.calibrating;
    undo.title = undoes ? `Takes back: ${undoes}` : "";
    pause.disabled = over || now.calibrating;
    redraw(pause, paused, () => (paused ? [icon("play"), "Resume"] : [icon("pause"), "Pause"]));
  });
  const pairs = [byHand(), playersDialog(), lastFall()];
  const row = h(
    "div",
    { class: "tools" },
    undo,
    pause,
    pairs.map(([button]) => button),
  );
  return [row, fix.dialog, ...pairs.map(([, dialog]) => dialog)];
}
