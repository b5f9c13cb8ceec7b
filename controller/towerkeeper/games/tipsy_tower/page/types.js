/** The state of Tipsy Tower, as the service sends it. */

/** @import { State } from "/static/kit.js" */

/** @typedef {State & {rings: string[], piles: Record<string, number>, on_tower: number}} Tipsy */

export {};
