/** Which of the oldest supported browsers lack a feature, by MDN's browser-compat-data. */

import { createRequire } from "node:module";

export const mdn = createRequire(import.meta.url)("@mdn/browser-compat-data");

const OLDEST = { chrome: 87, safari: 15, safari_ios: 15 };

/** MDN calls these partial, for a reason that does not touch the page. */
const GOOD_ENOUGH = [mdn.css.properties.outline, mdn.css.properties["paint-order"]];

/** A version is "15.4", or "≤37" for one long ago. False and "preview" are never. */
const reached = (version, oldest) => Number(String(version).replace("≤", "")) <= oldest;

/** Their names. None for a feature that MDN does not list. */
export function lacking(feature) {
  const has = (oldest) => (entry) =>
    reached(entry.version_added, oldest) &&
    !reached(entry.version_removed, oldest) &&
    !(entry.prefix || entry.alternative_name || entry.flags) &&
    (!entry.partial_implementation || GOOD_ENOUGH.includes(feature));
  return Object.entries(feature?.__compat ? OLDEST : {})
    .filter(([browser, oldest]) => ![feature.__compat.support[browser]].flat().some(has(oldest)))
    .map(([browser, oldest]) => `${mdn.browsers[browser].name} ${oldest}`);
}
