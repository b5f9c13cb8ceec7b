/** What the service sends, as docs/api.md has it. */

/** @typedef {{move: string} & Record<string, unknown>} Move */

/**
 * @typedef {object} State
 * @property {string} game
 * @property {string} title
 * @property {string[]} players
 * @property {string[]} absent Those of the players who have left.
 * @property {string} phase
 * @property {string} turn
 * @property {boolean} over
 * @property {string[]} winners
 * @property {string[]} losers
 * @property {number | string | null} face
 * @property {Record<string, unknown>} [options]
 * @property {number} height
 * @property {number} moves
 * @property {boolean} saved
 * @property {boolean} paused
 * @property {string} prompt
 * @property {string | null} mismatch
 * @property {{id: number, text: string, choices: string[], selected: number} | null} question
 * @property {{number: number, text: string, source: string, kind: string} | null} call
 * @property {{label: string, moves: Move[]}[]} by_hand
 * @property {string | null} undoes
 * @property {{label: string, moves: Move[]} | null} suggestion
 * @property {Count[] | null} counts
 * @property {{counts: Record<string, Count["value"]>, turn: string}[]} amend_turns Counts that would pass the turn on.
 * @property {string | null} undoes_earlier An earlier call that can be taken back by itself.
 * @property {boolean} turn_known
 * @property {{wins: Record<string, number>, games: number}} series
 * @property {Move} rematch
 * @property {number | null} steadiness Of the last call, if it is a placement that the sensors measured.
 * @property {Recap | null} recap
 */

/**
 * @typedef {object} Recap
 * @property {{height: number, player: string | null, steadiness: number | null, fell: number}[]} points
 * @property {Record<string, number>} steadiness Each player's mean.
 * @property {{label: string, player: string | null, detail: string}[]} highlights
 */

/**
 * One field of a game's `amend`.
 * @typedef {object} Count
 * @property {string} field
 * @property {string} label
 * @property {number | number[] | Record<string, number>} value
 * @property {"count" | "rest" | "total"} role The rest is what the counts leave of the total.
 */

/**
 * A game on offer.
 * @typedef {object} Game
 * @property {string} name
 * @property {string} title
 * @property {[number, number]} players
 * @property {boolean} house Whether it has the house moves.
 * @property {{label: string, options: Record<string, unknown>}[]} variants
 * @property {boolean} hidden The config keeps it off the menus.
 * @property {{properties: Record<string, {default?: unknown, minimum?: number, maximum?: number}>}} options
 */

/** @typedef {{at: number, grams: number | null, tilt_degrees: number | null, lean_degrees: number}} Reading */
/** @typedef {{event: string, at: number, grams: number, sure: boolean, final: boolean, why: string}} Sensed */
/** @typedef {[at: number, grams: number | null, tilt: number | null, lean: number]} Point */
/**
 * @typedef {{at: number, known_at: number, grams: number, sure: boolean, why: string[], points: Point[],
 *   time: number, player: string | null, count: number | null, call: number | null}} Fall
 */

/** @typedef {{fitted: boolean, ok: boolean, faulty: boolean, rate: number, lost: number, detail: string, remedy: string}} Sensor */
/** @typedef {Record<"imu" | "scale" | "display" | "pico", Sensor> & {version: string, calibrated: boolean, saved: boolean, problem: string | null}} Health */

/**
 * @typedef {object} Piece
 * @property {number | string} id
 * @property {string} kind
 * @property {number} x From -1 to 1 across the tower seen from above, with y pointing away.
 * @property {number} y
 * @property {number} level
 * @property {string | null} [label]
 * @property {string | null} [colour]
 * @property {number | null} [number]
 * @property {number} [turn_degrees]
 */

/**
 * The virtual table, as it truly is.
 * @typedef {object} Picture
 * @property {string} game
 * @property {boolean} busy
 * @property {number} tilt_degrees
 * @property {number} lean_degrees
 * @property {Piece[]} pieces
 * @property {Piece[]} falling
 * @property {Piece[]} on_plate
 * @property {{x: number, y: number} | null} [ball]
 * @property {{colour: string, radius: number}[]} [rings]
 */

/**
 * @typedef {object} Mock
 * @property {{pips: number, colour: string | null}} die
 * @property {string[]} rings
 * @property {boolean} buzzer
 * @property {string} display
 * @property {[number, number, number][]} strip
 * @property {string[]} faults
 * @property {Record<string, string>} all_faults
 * @property {string[]} acts
 * @property {string[]} bots
 * @property {Picture | null} table
 * @property {{name: string, seconds: number, at_s: number | null}} [recording]
 */

export {};
