/**
 * Fails if the scripts or style sheets under the given folders use what the oldest supported browsers lack.
 * A comment that starts with `compat:` excuses the line below it, and says what those browsers do instead.
 */

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { usedInScripts } from "./scripts.js";
import { usedInStyles } from "./styles.js";
import { lacking } from "./support.js";

const paths = process.argv
  .slice(2)
  .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)));
const ending = (suffix) => paths.filter((path) => path.endsWith(suffix));
const excused = (path, line) =>
  /^\s*\/[/*] compat: \S/.test(readFileSync(path, "utf8").split("\n")[line - 2]);

const used = [...usedInScripts(ending(".js")), ...ending(".css").flatMap(usedInStyles)];
for (const { path, line, name, feature } of used) {
  const browsers = lacking(feature);
  if (!browsers.length || excused(path, line)) continue;
  console.log(`${path}:${line}: \`${name}\` is missing from ${browsers.join(", ")}`);
  process.exitCode = 1;
}
