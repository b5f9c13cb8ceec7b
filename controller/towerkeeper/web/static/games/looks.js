/** How each game is shown. One that brings no look, or whose look does not load, gets the plain one. */

import { get } from "../api.js";
import { h } from "../dom.js";
import { plain } from "./plain.js";

/** @type {Map<string, import("./plain.js").Look<any>>} */
const looks = new Map();

/** Where a game's own function throws, the plain one answers. @param {Record<string, any>} own */
function overPlain(own) {
  /** @type {any} */
  const look = { ...plain, ...own };
  for (const [key, usual] of Object.entries(plain)) {
    if (typeof usual !== "function" || look[key] === usual) continue;
    look[key] = (/** @type {unknown[]} */ ...given) => {
      try {
        return own[key].apply(look, given);
      } catch (error) {
        console.error(error);
        look[key] = usual;
        return look[key](...given);
      }
    };
  }
  return look;
}

/** @param {string} game @param {string} address Of a script or of a style sheet. */
async function load(game, address) {
  if (address.endsWith(".js")) return looks.set(game, overPlain({ ...(await import(address)).look }));
  return new Promise((onload, onerror) =>
    document.head.append(h("link", { rel: "stylesheet", href: address, onload, onerror })),
  );
}

/** Call it once, before anything is drawn. */
export async function loadLooks() {
  /** @type {Record<string, string[]>} */
  const files = await get("/static/games/looks.json");
  const loading = Object.keys(files).flatMap((game) => files[game].map((address) => load(game, address)));
  await Promise.all(loading.map((file) => file.catch(console.error)));
}

/** @param {string} game */
export const lookOf = (game) => looks.get(game) ?? plain;
