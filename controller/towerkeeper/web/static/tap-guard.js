/**
 * No tap lands on a control that has just come, or just moved, to where the finger is.
 *
 * Such a control sleeps until it has been left alone for a moment, so a finger that keeps drumming never wakes it.
 * This holds for every button, link and field on the page, and asks nothing of the code that makes them.
 * A control that is drawn again in its place, with the same words and `data-key`, is the same control.
 */

import { toast } from "./parts/toast.js";

const CONTROLS = "button, a[href], summary, input, select";
// These change with every reading, and a slow TV has no time to measure the page as often.
const FIXED_IN_SIZE = "svg, .gauge, .chart";
// Time to see that something has changed, and to hold back a finger that was on its way.
export const NOTICE_MS = 500;
// Taps closer together than this are drumming, and not a fresh decision.
export const DRUMMING_MS = 700;
const SLACK_PX = 8;
const TAPS_BEFORE_A_HINT = 4;

/** @typedef {{left: number, top: number, right: number, bottom: number}} Box */
/** @typedef {{asleep: boolean, timer: number, taps: number}} Sleep */
/** @typedef {{name: string, onScreen: Box, inPage: Box, sleep: Sleep}} Spot */

/** @type {Map<HTMLElement, Spot>} */
let spots = new Map();
/** @type {((control: HTMLElement) => boolean)[]} */
const vetoes = [];
/** Where fingers have lately been. @type {Set<Box>} */
const fingers = new Set();

/** @param {Box} outer @param {Box} inner */
const covers = (outer, inner) =>
  Math.max(
    outer.left - inner.left,
    outer.top - inner.top,
    inner.right - outer.right,
    inner.bottom - outer.bottom,
  ) <= SLACK_PX;

/** Where it is laid out, whatever has been scrolled or is being animated. @param {HTMLElement} control */
function laidOut(control) {
  let [left, top] = [0, 0];
  for (let box = control; box; box = /** @type {HTMLElement} */ (box.offsetParent)) {
    [left, top] = [left + box.offsetLeft, top + box.offsetTop];
  }
  return { left, top, right: left + control.offsetWidth, bottom: top + control.offsetHeight };
}

/** @param {HTMLElement} control */
function nameOf(control) {
  const ticked = control.matches('[type="checkbox"], [type="radio"]') && control.closest("label");
  const words = control.getAttribute("aria-label") ?? (ticked || control).textContent;
  return [control.tagName, control.dataset.key, words].join();
}

/** @param {Sleep} sleep @param {number} milliseconds */
function sleepFor(sleep, milliseconds) {
  clearTimeout(sleep.timer);
  sleep.asleep = true;
  sleep.timer = setTimeout(() => {
    sleep.asleep = false;
    markBlocked();
  }, milliseconds);
  return sleep;
}

/** @param {HTMLElement} control */
const placeOf = (control) => ({ onScreen: control.getBoundingClientRect(), inPage: laidOut(control) });

/**
 * @param {HTMLElement} control @param {Spot[]} before
 * @param {boolean} dragged The page has scrolled of its own accord. @returns {Spot}
 */
function locate(control, before, dragged) {
  const [name, { onScreen, inPage }] = [nameOf(control), placeOf(control)];
  // Someone who scrolls is not surprised that things move on the screen.
  const stayed = (/** @type {Spot} */ spot) =>
    covers(spot.onScreen, onScreen) || (!dragged && covers(spot.inPage, inPage));
  const underAFinger = () => [...fingers].some((finger) => covers(onScreen, finger));
  const sleep =
    before.find((spot) => spot.name === name && stayed(spot))?.sleep ??
    sleepFor({ asleep: true, timer: 0, taps: 0 }, underAFinger() ? DRUMMING_MS : NOTICE_MS);
  return { name, onScreen, inPage, sleep };
}

let scrolled = 0;

function followScroll() {
  scrolled = scrollY;
  for (const [control, spot] of spots) Object.assign(spot, placeOf(control));
}

function survey() {
  const before = [...spots.values()];
  // The page has become too short to stay scrolled so far.
  const dragged = document.documentElement.scrollHeight - innerHeight < scrolled - SLACK_PX;
  scrolled = scrollY;
  // What a dialog covers is not there, and so has just come when the dialog closes.
  const front = document.querySelector("dialog[open]") ?? document.body;
  const shown = [...front.querySelectorAll(CONTROLS)].flatMap((control) =>
    control instanceof HTMLElement && control.offsetWidth ? control : [],
  );
  spots = new Map(shown.map((control) => [control, locate(control, before, dragged)]));
  markBlocked();
}

/** Scrolls to the top. Nobody asked for that, so everything has just come. */
export function jumpToTop() {
  if (!scrollY) return;
  scrollTo(0, 0);
  spots.clear();
  survey();
}

/** @param {HTMLElement} control */
const blocked = (control) => spots.get(control)?.sleep.asleep || vetoes.some((veto) => veto(control));

/** A blocked control keeps its looks and the keyboard's focus. Call this when a veto's mind has changed. */
export function markBlocked() {
  for (const control of spots.keys()) {
    const value = String(blocked(control));
    if (control.getAttribute("aria-disabled") !== value) control.setAttribute("aria-disabled", value);
  }
}

/** Adds a reason for a control not to hear. @param {(control: HTMLElement) => boolean} veto */
export const blockWhen = (veto) => vetoes.push(veto);

/** @param {Event} event */
function aimOf({ target }) {
  const control = target instanceof Element && (target.closest(CONTROLS) ?? target.closest("label")?.control);
  return control instanceof HTMLElement ? control : null;
}

/** A press that began on a sleeping control stays dead, however long it is held. @type {HTMLElement | null} */
let pressedAsleep = null;

/** @param {PointerEvent} press */
function notePress(press) {
  const finger = { left: press.clientX, right: press.clientX, top: press.clientY, bottom: press.clientY };
  fingers.add(finger);
  setTimeout(() => fingers.delete(finger), DRUMMING_MS);
  const control = aimOf(press);
  pressedAsleep = control && spots.get(control)?.sleep.asleep ? control : null;
}

/** @param {MouseEvent} click */
function judge(click) {
  const control = aimOf(click);
  if (!control) return;
  if (!spots.has(control)) survey(); // It is newer than the last survey.
  const sleep = spots.get(control)?.sleep;
  if (sleep && (sleep.asleep || (click.detail && control === pressedAsleep))) {
    sleepFor(sleep, DRUMMING_MS);
    markBlocked();
    if (++sleep.taps === TAPS_BEFORE_A_HINT) toast("The buttons have changed. Look, then tap once.");
  }
  if (!blocked(control)) return;
  click.preventDefault();
  click.stopPropagation();
}

addEventListener("pointerdown", notePress, true);
// A field opens, or calls up the keyboard, before any click.
addEventListener(
  "mousedown",
  (press) => pressedAsleep?.matches("input, select") && press.preventDefault(),
  true,
);
addEventListener("click", judge, true);
addEventListener("scroll", followScroll, { capture: true, passive: true });
addEventListener("resize", survey);
/** @param {MutationRecord} change */
const mayMoveThings = ({ target }) => !(target instanceof Element && target.closest(FIXED_IN_SIZE));
new MutationObserver((changes) => changes.some(mayMoveThings) && survey()).observe(document.body, {
  subtree: true,
  childList: true,
  attributeFilter: ["hidden", "open"],
});
