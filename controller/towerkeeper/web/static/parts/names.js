/** Merges and forgets the names in History. Only the owner may. A merge can be taken back. */

import { explain, get, post } from "../api.js";
import { counted, fill, h } from "../dom.js";
import { ownersOnly } from "./access.js";
import { sheet } from "./dialog.js";

/** @typedef {{names: {name: string, games: number}[], last_change: {name: string, into?: string} | null}} Names */

const TITLE = "Edit names";

/** @param {string} name */
const named = (name) => h("bdi", {}, name);

/** A button, and the dialog that it opens. @param {() => unknown} changed */
export function nameEditor(changed) {
  const body = h("div", { class: "stack" });
  const dialog = sheet(TITLE, body);

  /** @param {Promise<Names>} answer @param {HTMLElement} [outcome] @returns {Promise<unknown>} */
  const show = (answer, outcome) =>
    answer.then(
      (names) => fill(body, outcome, ...form(names)),
      (error) => fill(body, h("p", { class: "notice bad", role: "alert" }, explain(error))),
    );

  /** @param {string} action @param {object} fields @param {HTMLElement} [outcome] */
  const send = (action, fields, outcome) => show(post(`/api/names/${action}`, fields), outcome).then(changed);

  /** The safe button takes the focus, and the place where a double tap would land. @param {string} name */
  function confirmForget(name) {
    const erased = h("p", { class: "notice", role: "status" }, "The name is erased.");
    const keep = h("button", { onclick: () => show(get("/api/names")) }, "Keep the name");
    fill(
      body,
      h("p", { class: "notice", role: "alert" }, "Erase ", named(name), " from this table for good?"),
      h("p", {}, "The games stay, with an unnamed seat, and the wins go. This cannot be taken back."),
      h("p", {}, "Older backups keep the name."),
      h("button", { onclick: () => send("forget", { name }, erased) }, "Erase the name"),
      keep,
    );
    keep.focus();
  }

  /** @param {NonNullable<Names["last_change"]>} change */
  const lastChange = ({ name, into }) =>
    h(
      "div",
      { class: "stack" },
      into
        ? h("p", { class: "notice", role: "status" }, named(name), " now counts as ", named(into), ".")
        : h("p", { class: "notice" }, "A name is only hidden. To erase it, take that back, then forget it."),
      h("button", { onclick: () => send("undo", { name }) }, "Take that back"),
    );

  /** @param {Names} known */
  function form({ names, last_change }) {
    const picker = (/** @type {string} */ key) =>
      h(
        "select",
        { "data-key": key, onchange: enable },
        h("option", { value: "" }, "Choose a name"),
        names.map(({ name, games }) =>
          h("option", { value: name }, `\u2068${name}\u2069, ${counted(games, "game")}`),
        ),
      );
    const [who, into] = [picker("who"), picker("into")];
    const merge = h(
      "button",
      { onclick: () => send("merge", { name: who.value, into: into.value }) },
      "Merge",
    );
    const forget = h("button", { onclick: () => confirmForget(who.value) }, "Forget");

    function enable() {
      forget.disabled = !who.value;
      merge.disabled = !who.value || !into.value || who.value === into.value;
    }

    enable();
    return [
      h("label", { class: "field" }, "This name", who),
      h("label", { class: "field" }, "is the same person as", into),
      merge,
      h("p", { class: "muted" }, "Or erase the name from this table. Its games stay, with an unnamed seat."),
      forget,
      last_change && lastChange(last_change),
    ];
  }

  const onclick = () => show(get("/api/names")).then(() => dialog.showModal());
  return [ownersOnly(h("button", { onclick }, TITLE)), dialog];
}
