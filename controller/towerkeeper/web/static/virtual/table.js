/** The virtual table, shown when the service runs on mock hardware. */

import { counted, h, redraw, say, set } from "../dom.js";
import { now, on } from "../live.js";
import { act, actButton, inHand } from "./acts.js";
import { rigConsole } from "./console.js";
import { bots, mischief } from "./mischief.js";
import { pad } from "./pad.js";

/** What needs putting right just now. */
function chores() {
  const { faults = [], table = null } = now.mock ?? {};
  const lying = table?.on_plate.length;
  return [
    lying && ["pick-up", `Pick ${counted(lying, "piece")} off the plate`],
    now.state?.phase === "rebuild" && now.mock?.acts.includes("rebuild") && ["rebuild", "Rebuild the tower"],
    faults.length && ["repair", `Repair ${faults.join(", ")}`],
  ].filter((chore) => Array.isArray(chore));
}

export function virtualTable() {
  const place = actButton({ class: "primary" }, "", () => act({ do: "place", ...inHand() }));
  const urgent = h("span", { class: "chores" });
  const element = h(
    "section",
    { class: "virtual", hidden: true },
    h(
      "div",
      { class: "intro" },
      h("h2", {}, "Virtual table"),
      h("p", { class: "muted" }, "Tap the tower to place a piece where you dare."),
    ),
    pad(),
    h(
      "div",
      { class: "hands" },
      place,
      actButton({}, "Lift", () => act({ do: "lift" })),
      actButton({}, "Knock", () => act({ do: "knock" })),
      actButton({}, "Bump", () => act({ do: "bump" })),
      urgent,
    ),
    rigConsole(),
    h("div", { class: "extras" }, bots(), mischief()),
  );
  on(["mock", "state"], () => {
    set(element, { hidden: !now.mock });
    say(place, `Place a ${(inHand().piece ?? "piece").replace("-", " ")} gently`);
    element.classList.toggle("untidy", chores().length > 0);
    redraw(urgent, chores(), () =>
      chores().map(([name, label]) => actButton({ class: "primary" }, label, () => act({ do: name }))),
    );
  });
  return element;
}
