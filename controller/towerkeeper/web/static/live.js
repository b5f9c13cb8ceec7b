/** The WebSocket, and the last that it said of everything. */

import { get } from "./api.js";

/** @import { Fall, Health, Mock, Reading, Sensed, State } from "./types.js" */

// The service speaks every second. A phone that slept often has a dead socket that looks open.
const SILENCE_MS = 4000;
const RETRY_MS = [300, 700, 1500, 3000];
const KEY_REPLACED = 4401;

export const now = {
  /** @type {"connecting" | "live" | "lost" | "locked"} */
  link: "connecting",
  table: "",
  /** Null with no game, and undefined until the service has said. @type {State | null | undefined} */
  state: undefined,
  /** Undefined if the state is no news: the first after connecting. @type {State | null | undefined} */
  before: undefined,
  /** Why a game was stopped: a bug in it. */
  notice: "",
  /** The last line that the rig said. */
  speech: "",
  calibrating: false,
  /** @type {Reading} */
  reading: { at: 0, grams: null, tilt_degrees: null, lean_degrees: 0 },
  /** @type {Health | null} */
  health: null,
  tipDegrees: 14,
  /** @type {Mock | null} */
  mock: null,
  /** @type {Sensed | null} */
  event: null,
  /** @type {Fall | null} */
  fall: null,
};

/** @typedef {"link" | "state" | "reading" | "health" | "mock" | "event" | "fall" | "speech" | "settings"} Topic */

const topics = new EventTarget();

/** @param {Topic | Topic[]} names @param {() => void} listener */
export function on(names, listener) {
  for (const name of [names].flat()) topics.addEventListener(name, listener);
}

/** The call that the last state brought, if it is a new one. */
export function newCall() {
  const { state, before } = now;
  if (!state || before === undefined) return null;
  // One start straight after another has the same count.
  return state.moves !== before?.moves || state.call?.text !== before.call?.text ? state.call : null;
}

/** Draws the game again, after a change that only this device knows of. */
export const refresh = () => publish("state", { before: now.state });

/** @param {Topic} topic @param {Partial<typeof now>} news */
function publish(topic, news) {
  Object.assign(now, news);
  topics.dispatchEvent(new Event(topic));
}

/** @type {WebSocket | null} */
let socket = null;
let timer = 0;
let failures = 0;

export function connect() {
  hangUp();
  socket = new WebSocket(`${location.origin.replace("http", "ws")}/api/live`);
  timer = setTimeout(lost, SILENCE_MS);
  socket.onclose = (closing) => lost(closing.code === KEY_REPLACED);
  socket.onmessage = (message) => {
    clearTimeout(timer);
    timer = setTimeout(lost, SILENCE_MS);
    hear(JSON.parse(message.data));
  };
}

function hangUp() {
  clearTimeout(timer);
  if (!socket) return;
  socket.onclose = socket.onmessage = null;
  socket.close();
}

function lost(locked = false) {
  hangUp();
  publish("link", { link: locked || now.link === "locked" ? "locked" : "lost" });
  timer = setTimeout(knock, RETRY_MS[Math.min(failures++, RETRY_MS.length - 1)]);
}

/** A refused WebSocket does not say why, so ask by HTTP first. */
function knock() {
  clearTimeout(timer);
  get("/api/health").then(connect, (error) => lost(error.status === 401));
}

/** @param {any} message */
function hear(message) {
  switch (message.type) {
    case "hello":
      publish("settings", { table: message.table });
      if (!message.mock) publish("mock", { mock: null });
      publish("fall", { fall: message.fall });
      return;
    case "state": {
      const fresh = now.link !== "live";
      const state = message.state.game === null ? null : message.state;
      failures = 0;
      now.link = "live";
      const { notice = "", calibrating = false } = message.state;
      publish("state", { state, before: fresh ? undefined : now.state, notice, calibrating });
      if (fresh) publish("link", {});
      else if (state?.moves === 1) publish("fall", { fall: null });
      return;
    }
    case "speech":
      return publish("speech", { speech: message.text });
    case "settings":
      return publish("settings", { table: message.table });
    case "health":
      return publish("health", { health: message.health, tipDegrees: message.tip_degrees });
    case "reading":
      return publish("reading", { reading: message });
    case "event":
      return publish("event", { event: message });
    case "mock":
      return publish("mock", { mock: message.mock });
    case "fall":
      return publish("fall", { fall: message.fall });
  }
}

for (const wake of ["visibilitychange", "online"]) {
  addEventListener(wake, () => !document.hidden && now.link === "lost" && knock());
}
