const TOKENS = /"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:"]+/g;
const LONGEST = 100_000;
const DEEPEST = 20;

/** Lays JSON out token by token, since parsing and printing would round large numbers. Other text stays as it is. */
export function indented(text: string): string {
  if (text.length > LONGEST) return text;
  try {
    JSON.parse(text);
  } catch {
    return text;
  }
  let depth = 0;
  const newLine = (): string => `\n${'  '.repeat(Math.min(depth, DEEPEST))}`;
  const laidOut = text.match(TOKENS)!.map((token) => {
    const opens = token === '{' || token === '[';
    const closes = token === '}' || token === ']';
    depth += Number(opens) - Number(closes);
    if (opens || token === ',') return token + newLine();
    return closes ? newLine() + token : token === ':' ? ': ' : token;
  });
  return laidOut.join('');
}
