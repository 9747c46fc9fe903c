import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import ts from 'typescript';
import { manifestOf } from './project.js';

const packageOf = (specifier: string): string => /^(?:@[^/]+\/)?[^/]+/.exec(specifier)![0];

function specifierOf(node: ts.Node): ts.Node | undefined {
  if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) return node.moduleSpecifier;
  if (ts.isImportTypeNode(node) && ts.isLiteralTypeNode(node.argument)) return node.argument.literal;
  if (ts.isCallExpression(node) && /^(?:import|require\d*|createRequire\d*\([^()]*\))$/.test(node.expression.getText()))
    return node.arguments[0];
  return undefined;
}

function importsOf(dist: string, ending: string): string[] {
  const specifiers: string[] = [];
  function visit(node: ts.Node): void {
    const specifier = specifierOf(node);
    if (specifier && ts.isStringLiteral(specifier)) specifiers.push(specifier.text);
    ts.forEachChild(node, visit);
  }
  for (const name of readdirSync(dist).filter((file) => file.endsWith(ending)))
    visit(ts.createSourceFile(name, readFileSync(join(dist, name), 'utf8'), ts.ScriptTarget.Latest, true));
  return specifiers.filter((specifier) => !specifier.startsWith('.') && !isBuiltin(specifier)).map(packageOf);
}

/** Sets what a library's built code and types import against what it declares. */
export function compareDependencies(folder: string): { undeclared: string[]; unused: string[] } {
  const declared = Object.keys(manifestOf(folder).dependencies ?? {});
  const inTypes = importsOf(join(folder, 'dist'), '.d.ts');
  const imported = new Set([...importsOf(join(folder, 'dist'), '.js'), ...inTypes]);
  return {
    undeclared: [...imported].filter((name) => !declared.includes(name)),
    unused: declared.filter((name) => !imported.has(name) && !inTypes.includes(name.replace(/^@types\//, ''))),
  };
}
