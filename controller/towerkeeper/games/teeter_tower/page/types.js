/** The state of Teeter Tower, as the service sends it. */

/** @import { State } from "/static/kit.js" */

/** @typedef {State & {bag: number, stack: number[], tiles_goal: number, twisted_tiles: number}} Teeter */

export {};
