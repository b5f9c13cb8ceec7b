/** Lets in a TV, or any screen that cannot scan, by the code that it shows. */

import { explain, post } from "../api.js";
import { h } from "../dom.js";
import { ownersOnly, shownIf } from "./access.js";
import { sheet } from "./dialog.js";
import { toast } from "./toast.js";

const TITLE = "Let a screen in";

/** A button, and the dialog that it opens. */
export function admitScreen() {
  const code = h("input", { inputmode: "numeric", autocomplete: "off", maxlength: 12, required: true });
  const owner = h("input", { type: "checkbox" });

  /** @param {Event} submit */
  async function onsubmit(submit) {
    submit.preventDefault();
    try {
      await post("/api/screens", { code: code.value, owner: owner.checked });
      dialog.close();
      toast("The screen will open in a moment.");
    } catch (error) {
      toast(explain(error));
    }
  }

  const dialog = sheet(
    TITLE,
    h(
      "form",
      { class: "stack", onsubmit },
      h("p", {}, "On the TV, open ", h("b", {}, location.host), ". It shows a code of six digits."),
      h("label", { class: "field" }, "The screen's code", code),
      ownersOnly(h("label", { class: "tick" }, owner, "Let it calibrate and edit History too")),
      h("button", { class: "primary" }, "Let it in"),
    ),
  );

  function onclick() {
    [code.value, owner.checked] = ["", false];
    dialog.showModal();
    code.focus();
  }

  return [shownIf("keyed", h("button", { onclick }, TITLE)), dialog];
}
