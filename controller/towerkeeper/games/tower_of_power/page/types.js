/** The state of Tower of Power, as the service sends it. */

/** @import { State } from "/static/kit.js" */

/** @typedef {State & {drinks: string[], round: number, levels: number, drinker: string | null, rolling: string[], watching: string[], finished: boolean}} Power */

export {};
