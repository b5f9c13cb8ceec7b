/** Effects over the whole page: a tip, a fall and its replay, a win. An undo ends any of them at once. */

import { animate, fill, h, range, stillness } from "../dom.js";
import { newCall, now, on } from "../live.js";
import { seatPaint } from "./colours.js";
import { replay } from "./replay.js";

const TIP_MS = 1100;
const FALL_MS = 2600;
const WIN_MS = 4500;
const REPLAY_MS = 9000;

/** @param {number} index */
const confetto = (index) =>
  h("i", {
    "--paint": seatPaint(index),
    "--left": `${100 * Math.random()}%`,
    "--delay": `${1.2 * Math.random()}s`,
    "--sway": `${20 * Math.random() - 10}vw`,
  });

/** @param {HTMLElement} stage What shakes. */
export function effects(stage) {
  // The call is read out elsewhere, and the replay has a dialog that the keyboard reaches.
  const banner = h("div", { class: "effect", "aria-hidden": true });
  const again = replay();
  const inset = h("div", { class: "inset", inert: true, hidden: true }, h("h2", {}, "Replay"), again.element);
  let timer = 0;

  /** @param {string} kind @param {import("../dom.js").Child} content */
  function show(kind, content, milliseconds = 0, then = clear) {
    clearTimeout(timer);
    inset.hidden = true;
    banner.dataset.kind = kind;
    fill(banner, content);
    if (milliseconds) timer = setTimeout(then, milliseconds);
  }

  function clear() {
    show("", null);
  }

  /** @param {number} call */
  function showReplay(call) {
    show("", null, REPLAY_MS);
    if (now.fall?.call !== call) return;
    inset.hidden = false;
    again.show(now.fall);
  }

  /** @param {{text: string, number: number}} call */
  function fall({ text, number }) {
    const letters = [..."Timber!"].map((letter, index) => h("span", { "--nth": index }, letter));
    show("fall", [h("strong", {}, letters), h("p", {}, text)], FALL_MS, () => showReplay(number));
    const shakes = [0, -14, 11, -8, 5, -2, 0].map((far) => ({ transform: `translateX(${far}px)` }));
    animate(stage, shakes, { duration: 500 });
  }

  on("state", () => {
    const call = newCall();
    if (call?.kind === "fell") fall(call);
    else if (call && now.state?.winners.length) show("win", !stillness() && range(70).map(confetto), WIN_MS);
    else if (call && (call.kind === "undo" || call.kind === "start" || !inset.hidden)) clear();
  });
  on("event", () => {
    const watching = now.state && !now.state.paused && !now.state.over;
    if (now.event?.event === "tipped" && watching && !banner.dataset.kind) {
      show("tip", h("strong", {}, "Whoa!"), TIP_MS);
    }
  });
  return { banner, inset };
}
