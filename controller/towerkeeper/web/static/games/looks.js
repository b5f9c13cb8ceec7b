/** How each game is shown. One that brings no look, or whose look does not load, gets the plain one. */

import { get } from "../api.js";
import { plain } from "./plain.js";

/** @type {Map<string, import("./plain.js").Look<any>>} */
const looks = new Map();

/** Call it once, before anything is drawn. */
export async function loadLooks() {
  /** @type {Record<string, string>} */
  const addresses = await get("/static/games/looks.json");
  const load = async (/** @type {string} */ game) =>
    looks.set(game, { ...plain, ...(await import(addresses[game])).look });
  await Promise.all(Object.keys(addresses).map((game) => load(game).catch(console.error)));
}

/** @param {string} game */
export const lookOf = (game) => looks.get(game) ?? plain;
