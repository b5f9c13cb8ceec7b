/** What this browser remembers, such as whose phone it is. Storage may be switched off. */

/** @param {string} key @returns {string[]} */
export function recall(key) {
  try {
    const names = JSON.parse(localStorage.getItem(key) ?? "[]");
    return names.filter((/** @type {unknown} */ name) => typeof name === "string");
  } catch {
    return [];
  }
}

/** @param {string} key @param {string[]} names */
export function remember(key, names) {
  try {
    localStorage.setItem(key, JSON.stringify(names));
  } catch {
    // The page works as well without.
  }
}
