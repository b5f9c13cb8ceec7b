/** The features that scripts use. TypeScript says what each name is, so `names.at(-1)` is Array's `at`. */

import ts from "typescript";
import { mdn } from "./support.js";

const { builtins, classes, operators, regular_expressions: patterns, statements } = mdn.javascript;
const OPTIONS = { allowJs: true, target: ts.ScriptTarget.ESNext, module: ts.ModuleKind.Preserve, types: [] };
const FLAGS = { d: builtins.RegExp.hasIndices, v: builtins.RegExp.unicodeSets };
/** Where MDN files what TypeScript declares under another name. */
const FILED_UNDER = { ReadonlyArray: "Array", IteratorObject: "Iterator" };

const own = (table, name) => (table && Object.hasOwn(table, name) ? table[name] : undefined);
const listed = (name) => own(mdn.api, name) ?? own(builtins, name) ?? own(builtins.Intl, name);
const lineage = (type) => [type, ...((type.target ?? type).getBaseTypes() ?? []).flatMap(lineage)];

function* syntax(node) {
  if (ts.isClassStaticBlockDeclaration(node)) yield classes.static.initialization_blocks;
  if (ts.isImportAttributes(node)) yield statements.import.import_attributes;
  if (ts.isAwaitExpression(node) && !ts.findAncestor(node, ts.isFunctionLike))
    yield operators.await.top_level;
  if (ts.isRegularExpressionLiteral(node)) {
    if (/\(\?<[=!]/.test(node.text)) yield patterns.lookbehind_assertion;
    for (const flag of node.text.split("/").at(-1)) yield FLAGS[flag];
  }
}

function* names(node, program) {
  if (!ts.isIdentifier(node)) return;
  const checker = program.getTypeChecker();
  const { parent, text } = node;
  const declared = checker.getSymbolAtLocation(node)?.declarations?.[0];
  if (!declared || !program.isSourceFileDefaultLibrary(declared.getSourceFile())) return;
  if (!ts.isPropertyAccessExpression(parent) || parent.name !== node) {
    yield listed(text) ?? own(mdn.api.Window, text);
    return;
  }
  const type = checker.getApparentType(checker.getTypeAtLocation(parent.expression).getNonNullableType());
  const owners = [
    parent.expression.getText(),
    ...(type.types ?? [type]).flatMap(lineage).map((each) => each.symbol?.name),
    declared.parent.name?.text,
  ];
  yield owners
    .map((owner) => listed(own(FILED_UNDER, owner) ?? owner))
    .map((owner) => own(owner, text) ?? own(owner, `${text}_static`))
    .find(Boolean);
}

export function* usedInScripts(paths) {
  const program = ts.createProgram(paths, OPTIONS);
  program.getTypeChecker(); // It links each node to its parent.
  for (const path of paths) {
    const file = program.getSourceFile(path);
    const nodes = [file];
    for (const node of nodes) {
      ts.forEachChild(node, (child) => void nodes.push(child));
      for (const feature of [...syntax(node), ...names(node, program)]) {
        const line = file.getLineAndCharacterOfPosition(node.getStart()).line + 1;
        yield { path, line, name: node.getText(), feature };
      }
    }
  }
}
