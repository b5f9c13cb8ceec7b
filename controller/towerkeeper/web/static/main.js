/** The frame around the views, and the line that says when the table is out of touch. */

import { h, outdated, say, set } from "./dom.js";
import { loadLooks } from "./games/looks.js";
import { connect, newCall, now, on } from "./live.js";
import { calibrating } from "./parts/calibrating.js";
import { closeDialogs } from "./parts/dialog.js";
import { icon } from "./parts/icons.js";
import { toast, toasts } from "./parts/toast.js";
import { speechSwitch } from "./speech.js";
import { checklistView, openIfNew } from "./views/checklist.js";
import { historyView } from "./views/history.js";
import { playView } from "./views/play.js";
import { rigView } from "./views/rig.js";
import { setupView } from "./views/setup.js";

const LINK_WORDS = {
  connecting: "",
  live: "",
  lost: "Out of touch with the table. Trying again…",
  locked: "This table has a new key. Scan its QR code again, or reload this page for a code to type.",
};

/** @param {string} hash @param {string} label @param {Parameters<typeof icon>[0]} picture @param {{element: HTMLElement, enter: () => void}} view */
const tab = (hash, label, picture, view) => ({
  ...view,
  hash,
  link: h("a", { href: hash }, icon(picture), label),
});

const rig = rigView();
const tabs = [
  tab("#play", "Play", "tower", playView()),
  tab("#new", "New game", "plus", setupView()),
  tab("#history", "History", "chart", historyView()),
  tab("#rig", "Rig", "pulse", rig),
];
const views = [...tabs, { ...checklistView(rig.guided), hash: "#checklist", link: null }];
const main = h(
  "main",
  { tabindex: -1 },
  views.map(({ element }) => set(element, { hidden: true })),
);
const tableName = h("span", { class: "name muted wide-only" });
const outOfTouch = h("p", { class: "out-of-touch", role: "status" });

/** With no game there is nothing to play, so the page offers one. */
function route() {
  if (now.state === undefined) return;
  const asked = views.find(({ hash }) => hash === location.hash) ?? tabs[0];
  const shown = asked === tabs[0] && !now.state ? tabs[1] : asked;
  if (!shown.element.hidden) return;
  // Left open in a hidden view, a dialog would block the whole page.
  closeDialogs();
  const hadFocus = main.contains(document.activeElement);
  for (const { element, link } of views) {
    element.hidden = element !== shown.element;
    if (link) set(link, { "aria-current": element.hidden ? null : "page" });
  }
  document.body.dataset.view = shown.hash.slice(1);
  shown.enter();
  if (hadFocus) main.focus();
  scrollTo(0, 0);
}

function fullScreenSwitch() {
  // compat: there is no such button.
  if (!document.fullscreenEnabled) return null;
  const page = document.documentElement;
  // compat: as above.
  const onclick = () => (document.fullscreenElement ? document.exitFullscreen() : page.requestFullscreen());
  return h("button", { class: "quiet wide-only", "aria-label": "Full screen", onclick }, icon("screen"));
}

document.body.append(
  h(
    "header",
    {},
    h(
      "a",
      { class: "brand", href: "#play" },
      h("img", { src: "/static/favicon.svg", alt: "" }),
      "Towerkeeper",
    ),
    tableName,
    h(
      "nav",
      {},
      tabs.map(({ link }) => link),
    ),
    speechSwitch(),
    fullScreenSwitch(),
  ),
  outOfTouch,
  calibrating(),
  main,
  toasts,
);

on("settings", () => say(tableName, now.table === "towerkeeper" ? "" : now.table));
on("link", () => {
  say(outOfTouch, LINK_WORDS[now.link]);
  document.body.dataset.link = now.link;
});
on("state", () => {
  const { state, before, notice } = now;
  // Nothing hides a result, or outlasts the game that it was opened in.
  if (state?.over !== before?.over && before !== undefined) closeDialogs();
  if (newCall()?.kind === "start") closeDialogs();
  if (outdated(toasts, notice) && notice && state) toast(notice);
  route();
});
addEventListener("hashchange", route);
Promise.allSettled([loadLooks(), openIfNew()]).then(connect);
