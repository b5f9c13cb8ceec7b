/** The game: whose turn, the tower, the seats, and under --mock the virtual table. */

import { fill, h } from "../dom.js";
import { lookOf } from "../games/looks.js";
import { now, on } from "../live.js";
import { effects } from "../parts/effects.js";
import { lastCall } from "../parts/last-call.js";
import { recap } from "../parts/recap.js";
import { seats } from "../parts/seats.js";
import { towerPanel } from "../parts/tower-panel.js";
import { turnPanel } from "../parts/turn-panel.js";
import { jumpToTop } from "../tap-guard.js";
import { virtualTable } from "../virtual/table.js";

/** A game's own buttons, where nothing that is asked or called can move them. */
function pad() {
  const element = h("section", { class: "game-buttons card", "aria-label": "Buttons" });
  on("state", () => {
    const content = now.state && lookOf(now.state.game).pad(now.state);
    if (element.firstChild !== content) fill(element, content);
  });
  return element;
}

export function playView() {
  const centre = towerPanel();
  const { banner, inset } = effects(centre);
  centre.append(inset);
  const element = h(
    "div",
    { class: "play" },
    pad(),
    lastCall(),
    turnPanel(),
    recap(),
    seats(),
    centre,
    virtualTable(),
    banner,
  );
  // The result is at the top, and a phone may have been scrolled down to the tower.
  on("state", () => now.state?.over && now.before?.over === false && !element.hidden && jumpToTop());
  return { element, enter() {} };
}
