/** What the rig has measured for each game, and a way to forget. */

import { h, redraw, say } from "../dom.js";
import { sheet } from "./dialog.js";
import { button, follow } from "./follow.js";

/** @typedef {{game: string, title: string, learnt: string[], problem: string | null}} Profile */

export function profiles() {
  const body = h("ul", { class: "profiles" });
  const warning = h("p", { class: "muted" });
  let chosen = "";
  const forgetting = sheet(
    "Forget what it has measured?",
    warning,
    h(
      "div",
      { class: "row" },
      button("Keep it", () => forgetting.close(), true),
      button("Forget it", () => {
        forgetting.close();
        send("forget", { game: chosen });
      }),
    ),
  );
  const element = h(
    "section",
    { class: "card", id: "profiles" },
    h("h2", {}, "What it has measured"),
    h("p", { class: "muted" }, "It measures its sensors in a drill, and the pieces in play."),
    body,
    forgetting,
  );
  const { trouble, send } = follow(
    "/api/profiles",
    () => !!element.offsetParent,
    (/** @type {{profiles: Profile[]}} */ { profiles }) => redraw(body, profiles, () => profiles.map(item)),
  );
  element.append(trouble);

  /** @param {Profile} profile */
  function item({ game, title, learnt, problem }) {
    const forget = () => {
      chosen = game;
      say(warning, `${title} goes back to how it was shipped. The calibration stays.`);
      forgetting.showModal();
    };
    const lines = learnt.length ? learnt : ["Nothing yet."];
    return h(
      "li",
      { class: "stack", "aria-label": title },
      h("h3", {}, title),
      problem && h("p", { class: "notice bad" }, problem),
      h(
        "ul",
        { class: "events muted" },
        lines.map((line) => h("li", {}, line)),
      ),
      (learnt.length > 0 || !!problem) && h("div", {}, button("Forget", forget, false, `forget ${game}`)),
    );
  }

  return element;
}
