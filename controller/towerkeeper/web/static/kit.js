/** All that a game's own page files may import. docs/plugins-more.md describes it. */

export { explain, get, post } from "./api.js";
export { callButton, orderButton, play } from "./commands.js";
export { animate, fill, h, phrase, range, redraw, s, say, set } from "./dom.js";
export { figure, plain, present, stackOf } from "./games/plain.js";
export { newCall, now, on, refresh } from "./live.js";
export { paint, seatPaint, shape, swatch } from "./parts/colours.js";
export { sheet } from "./parts/dialog.js";
export { die, pips } from "./parts/die.js";
export { icon } from "./parts/icons.js";
export { nameField, tidied } from "./parts/name-field.js";
export { choice } from "./parts/radio-group.js";
export { toast } from "./parts/toast.js";
export { ROCKER_RADIUS } from "./parts/tower-drawing.js";
export { recall, remember } from "./storage.js";

/** @typedef {import("./dom.js").Attributes} Attributes */
/** @typedef {import("./parts/tower-drawing.js").Sprite} Sprite */
/** @typedef {import("./parts/tower-drawing.js").Tower} Tower */
/** @typedef {import("./types.js").Piece} Piece */
/** @typedef {import("./types.js").State} State */
/** @template {State} S @typedef {import("./games/plain.js").Look<S>} Look */
