/** The virtual table, shown when the service runs on mock hardware. */

import { counted, h, redraw, say, set } from "../dom.js";
import { now, on } from "../live.js";
import { act, actButton, inHand } from "./acts.js";
import { bots, faultsDialog } from "./bots-and-faults.js";
import { rigConsole } from "./console.js";
import { pad } from "./top-view.js";

/** What needs putting right just now. */
function urgentActs() {
  const { faults = [], table = null } = now.mock ?? {};
  const lying = table?.on_plate.length;
  return [
    lying && ["pick-up", `Pick ${counted(lying, "piece")} off the plate`],
    now.state?.phase === "rebuild" && now.mock?.acts.includes("rebuild") && ["rebuild", "Rebuild the tower"],
    faults.length && ["repair", `Repair ${faults.join(", ")}`],
  ].filter((chore) => Array.isArray(chore));
}

/** @param {import("../types.js").Mock["recording"]} recording */
function hint(recording) {
  if (!recording) return "Tap the tower to place a piece where you dare.";
  const { name, seconds, at_s } = recording;
  if (at_s === null) return `${name} plays when a game starts.`;
  return at_s < seconds
    ? `${name}: ${at_s} of ${seconds}\u00a0s.`
    : `${name} has ended. A new game plays it again.`;
}

export function virtualTable() {
  const [title, words] = [h("h2"), h("p", { class: "muted" })];
  const place = actButton({ class: "primary" }, "", () => act({ do: "place", ...inHand() }));
  const hands = [
    place,
    actButton({}, "Lift", () => act({ do: "lift" })),
    actButton({}, "Knock", () => act({ do: "knock" })),
    actButton({}, "Bump", () => act({ do: "bump" })),
  ];
  const [tower, seating] = [pad(), bots()];
  const urgent = h("span", { class: "chores" });
  const element = h(
    "section",
    { class: "virtual", hidden: true },
    h("div", { class: "intro" }, title, words),
    tower,
    h("div", { class: "hands" }, ...hands, urgent),
    rigConsole(),
    h("div", { class: "extras" }, seating, faultsDialog()),
  );
  on(["mock", "state"], () => {
    set(element, { hidden: !now.mock });
    const recording = now.mock?.recording;
    say(title, recording ? "Recording" : "Virtual table");
    say(words, hint(recording));
    for (const part of [tower, ...hands, seating[0]]) set(part, { hidden: Boolean(recording) });
    say(place, `Place a ${(inHand().piece ?? "piece").replace("-", " ")} gently`);
    element.classList.toggle("untidy", urgentActs().length > 0);
    redraw(urgent, urgentActs(), () =>
      urgentActs().map(([name, label]) => actButton({ class: "primary" }, label, () => act({ do: name }))),
    );
  });
  return element;
}
