import { s } from "../dom.js";

const PATHS = {
  tower: "M4 21h16M6 17h12M8 13h9M10 9h6M13 5h1",
  plus: "M12 5v14M5 12h14",
  chart: "M5 20v-7M12 20V4M19 20v-11",
  pulse: "M2 12h4l3-8 5 16 3-8h5",
  voice: "M3 9v6h4l5 4V5L7 9zM16 9a4 4 0 0 1 0 6M19 6a8 8 0 0 1 0 12",
  mute: "M3 9v6h4l5 4V5L7 9zM16 9l6 6M22 9l-6 6",
  undo: "M9 4 4 9l5 5M4 9h10a5.5 5.5 0 0 1 0 11h-3",
  pause: "M8 5v14M16 5v14",
  play: "M7 5v14l12-7z",
  hand: "M4 20l1-5L16 4l4 4L9 19zM13 7l4 4",
  replay: "M4 4v5h5M4.5 9A8 8 0 1 1 4 13M11 9.5v5l4-2.5z",
  people: "M9 4a3.5 3.5 0 1 0 .01 0M2 20q1-6 7-6t7 6M17 5a3 3 0 0 1 0 6M19 14q2.5 1.5 3 6",
  close: "M6 6l12 12M18 6 6 18",
  check: "M4 13l5 5L20 7",
  warning: "M12 3 2 20h20zM12 10v4M12 17v.1",
  crown: "M4 19h16l1.5-12-5.5 4-4-7-4 7-5.5-4z",
  screen: "M4 9V4h5M20 9V4h-5M4 15v5h5M20 15v5h-5",
};

/** @param {keyof typeof PATHS} name */
export const icon = (name) =>
  s("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, s("path", { d: PATHS[name] }));
