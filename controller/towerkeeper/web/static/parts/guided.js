/** The card of a guided session. The service runs the steps, so every page shows the same one. */

import { h, outdated, redraw, say } from "../dom.js";
import { button, follow } from "./follow.js";

/** @import { Child } from "../dom.js" */

/** @typedef {{kind: string, title: string, instruction: string, suggested: number | null}} Step */
/** @typedef {{number: number, step: Step | null, done: number, left: number, remark: string, fault: string}} Run */
/** @typedef {{run: Run | null, under_way: string | null, problem: string | null, mock: boolean}} Session */

/** The step's number is in its key, so the second half of a double tap cannot reach the next step's button.
 * @param {Run} run @param {string} label @param {() => unknown} onclick */
export const stepButton = (run, label, onclick) => button(label, onclick, false, `${label} ${run.number}`);

/**
 * @template {Session} S
 * @param {"calibration" | "drill" | "self-test"} kind
 * @param {string} title
 * @param {(session: S) => unknown} shape All that `content` depends on. Nothing else redraws what is being typed.
 * @param {(session: S) => Child} content The step's controls, or what the card shows between sessions.
 * @param {(session: S) => unknown} update Is told every answer.
 * @returns {{element: HTMLElement, send: (action: string, fields?: object) => Promise<boolean>}}
 */
export function guidedCard(kind, title, shape, content, update) {
  const progress = h("progress", { "aria-label": "Steps done" });
  const place = h("h3");
  const instruction = h("p", { class: "step", role: "status" });
  const remark = h("p", { class: "remark", role: "alert" });
  const step = h("div", { class: "stack", hidden: true }, progress, place, instruction, remark);
  const body = h("div", { class: "stack" });
  const element = h("section", { class: "card guided", id: kind }, h("h2", {}, title), step, body);
  const { trouble, send } = follow(`/api/${kind}`, () => !!element.offsetParent, draw);
  element.append(trouble);
  // Every link to a session that is under way leads to the Rig view, which then shows its card.
  let arriving = true;
  addEventListener("hashchange", () => {
    arriving = true;
  });

  /** @param {S} session */
  function controls(session) {
    const { under_way, problem } = session;
    if (under_way && under_way !== kind) return h("p", { class: "muted" }, `A ${under_way} is under way.`);
    if (!problem) return content(session);
    return [h("p", { class: "notice bad" }, problem), h("div", {}, [button("Close", () => send("cancel"))])];
  }

  /** @param {S} session */
  function draw(session) {
    const { run, under_way, problem } = session;
    // A refusal is about the state in which it was given.
    if (outdated(trouble, [under_way, run?.number])) trouble.hidden = true;
    redraw(body, [under_way, problem, shape(session)], () => controls(session));
    step.hidden = !run?.step;
    if (run?.step) {
      [progress.max, progress.value] = [run.done + run.left, run.done];
      say(place, `${Math.min(run.done + 1, progress.max)} of ${progress.max}. ${run.step.title}`);
      say(instruction, run.step.instruction);
      const warning = run.fault.includes(run.remark) ? run.fault : `${run.remark} ${run.fault}`;
      const isNew = warning && warning !== remark.textContent;
      say(remark, warning);
      if (isNew) remark.scrollIntoView({ block: "nearest" });
    }
    update(session);
    if (arriving && under_way === kind) element.scrollIntoView();
    arriving = false;
    return !!under_way;
  }

  return { element, send };
}
