/** The owner's link to a backup of the whole table. */

import { h } from "../dom.js";

export const backupCard = () =>
  h(
    "section",
    { class: "card stack" },
    h("h2", {}, "Backup"),
    h(
      "p",
      {},
      "One file holds the games, the calibration and the settings. Keep it private: it has the keys.",
    ),
    h("div", {}, h("a", { class: "button", href: "/api/backup.zip", download: true }, "Download a backup")),
  );
