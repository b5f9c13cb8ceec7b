/** The features that style sheets use. What stands inside `@supports` has been asked for first. */

import { readFileSync } from "node:fs";
import { parse, walk } from "css-tree";
import { mdn } from "./support.js";

const { properties, selectors, types, "at-rules": atRules } = mdn.css;
const FUNCTIONS = {
  ...types.color,
  ...types.gradient,
  ...types["easing-function"],
  ...types["transform-function"],
  ...types,
};
const UNIT_FAMILIES = {
  cq: types.length.container_query_length_units,
  dv: types.length.viewport_percentage_units_dynamic,
  lv: types.length.viewport_percentage_units_large,
  sv: types.length.viewport_percentage_units_small,
};

/** An old browser that drops one of these, or passes over one of its values, loses nothing that matters. */
const HARMLESS = ["accent-color", "cursor", "font-family"];

function keyword(name, property) {
  const inFlex = ["start", "end"].includes(name) && property?.flex_context?.start_end;
  return inFlex || (property?.[name] ?? types.global_keywords[name]);
}

/** `within` is css-tree's context: the rule, the at-rule and the declaration around the node. */
function featureOf(node, within) {
  switch (node.type) {
    case "Atrule":
      return atRules[node.name];
    case "Feature":
      return atRules.media[node.name];
    case "FeatureRange":
      return atRules.media.range_syntax;
    case "NestingSelector":
      return selectors.nesting;
    case "PseudoClassSelector":
    case "PseudoElementSelector":
      return node.name.startsWith("-") ? undefined : selectors[node.name];
    case "Declaration":
      return node.property.startsWith("-") ? undefined : properties[node.property];
    case "Identifier":
      return keyword(node.name, properties[within.declaration?.property]);
    case "Function":
      return FUNCTIONS[node.name];
    case "Dimension":
      return types.length[node.unit] ?? UNIT_FAMILIES[node.unit.slice(0, 2)];
  }
}

export function usedInStyles(path) {
  const used = [];
  const sheet = parse(readFileSync(path, "utf8"), { positions: true, parseCustomProperty: true });
  walk(sheet, function (node) {
    if ((node.type === "Atrule" && node.name === "supports") || HARMLESS.includes(node.property))
      return walk.skip;
    // Unparsed, it could hold anything. A rule nested in a rule is the likely cause.
    const feature = node.type === "Raw" ? selectors.nesting : featureOf(node, this);
    const name = node.property ?? node.unit ?? node.name ?? "this syntax";
    if (feature) used.push({ path, line: node.loc.start.line, name, feature });
  });
  return used;
}
