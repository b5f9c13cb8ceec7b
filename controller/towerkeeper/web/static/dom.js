/** Builds elements. Strings only ever become text nodes, so a name can never be markup. */

/** @typedef {Node | string | number | null | undefined | false} Leaf */
/** @typedef {Leaf | Leaf[]} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 */
export function h(tag, attributes = {}, ...children) {
  return fill(set(document.createElement(tag), attributes), ...children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 */
export function s(tag, attributes = {}, ...children) {
  return fill(set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), ...children);
}

/**
 * `onclick` and its kin take functions, and `--name` is a CSS variable: the content policy forbids `style`.
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {Attributes} attributes
 */
export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else if (name.startsWith("aria-") && typeof value === "boolean")
      element.setAttribute(name, String(value));
    else if (value === false || value == null) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  return element;
}

/**
 * Replaces the children. A control with the same `data-key` keeps the keyboard's focus.
 * @template {Element} E
 * @param {E} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) ? document.activeElement : null;
  const kept = children.flat().filter((child) => child !== false && child != null);
  element.replaceChildren(...kept.map((child) => (child instanceof Node ? child : String(child))));
  if (focused && focused !== element) {
    const controls = /** @type {HTMLElement[]} */ ([...element.querySelectorAll("button, select")]);
    const key = focused.getAttribute("data-key");
    (controls.find((control) => control.dataset.key === key) ?? controls[0])?.focus({ preventScroll: true });
  }
  return element;
}

/** @type {WeakMap<Element, string>} */
const drawnFrom = new WeakMap();

/** Whether `data` differs from what the element was last drawn from. @param {Element} element @param {unknown} data */
export function outdated(element, data) {
  const [previous, key] = [drawnFrom.get(element), JSON.stringify([data])];
  drawnFrom.set(element, key);
  return key !== previous;
}

/**
 * Fills an element only if `data` differs from last time, so that taps and animations are left alone.
 * @param {Element} element
 * @param {unknown} data
 * @param {() => Child} draw
 */
export function redraw(element, data, draw) {
  if (outdated(element, data)) fill(element, draw());
}

/** @param {Element} element @param {string} text */
export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

const calm = matchMedia("(prefers-reduced-motion: reduce)");

/** Whether this person has asked their device for less motion. */
export const stillness = () => calm.matches;

/**
 * Every scripted animation goes through here.
 * @param {Element} element
 * @param {Keyframe[]} frames
 * @param {KeyframeAnimationOptions} timing
 */
export async function animate(element, frames, timing) {
  if (!stillness()) await element.animate(frames, timing).finished.catch(() => {});
}

/** @param {number} length */
export const range = (length) => Array.from({ length }, (_, index) => index);

/** @template T @param {T[]} items @returns {T | undefined} */
export const last = (items) => items[items.length - 1];

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** @param {number} count @param {string} one */
export const counted = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;

/** Turns `capstone-tile` into `Capstone tile`. @param {string} word */
export const phrase = (word) => word.charAt(0).toUpperCase() + word.slice(1).replace(/[-_]/g, " ");
