/** Reads shell commands and scripts by their look alone. Nothing here is proof of what they did. */

const ONCEOVER = /^(?:(?:npx|pnpm|yarn|exec|node|hermes|-\S+) )*(?:\S*\/)?onceover(?:\.js|@\S+)?(?: |$)/;
const WRITERS = [
  /^(?:\S*\/)?(?:cp|mv|rm|tee|patch|truncate|ln|chmod|rsync|ed)(?: |$)/,
  /^(?:sed|perl)(?: \S+)*? (?:-[a-z]*i|--in-place)/,
  /^git(?: -C \S+)? (?:am|apply|checkout|cherry-pick|clean|merge|mv|pull|rebase|reset|restore|revert|rm|stash|switch)\b/,
  / --(?:write|fix)\b/,
  /\b(?:write_file|write_text|write_bytes|writeFile|writeFileSync|patch)\(/,
  /\bopen\([^()]{0,300}, ?(?:mode ?= ?)?['"][wax]/,
];
const READERS = /^(?:cat|cd|du|echo|file|find|grep|head|jq|less|ls|mkdir|rg|stat|tail|test|wc|export)(?: |$)/;
const REDIRECT = /(?<![=>-])>>? ?([^\s&>=]\S*)/g;
/** A comment, or a simple command: up to a separator that is outside quotes. */
const PIECE = /#.*|(?:"[^"]*"|'[^']*'|[^;|\n#"']+|(?<=\S)#|["'])+/g;
const PREFIXES = /^(?:(?:\w+=\S*|env|sudo|time|timeout \S+|xargs|do|then)(?: |$))+/;

export interface Part {
  text: string;
  isOnceover: boolean;
  /** The program itself looks like one that changes files. */
  writes: boolean;
  onlyReads: boolean;
  /** The files that its output goes to. */
  targets: string[];
}

/** The simple commands in a line, each without its variables and wrappers. */
export const partsOf = (command: string): Part[] =>
  (command.replaceAll('&&', ';').match(PIECE) ?? [])
    .filter((piece) => !piece.startsWith('#'))
    .map((piece) => {
      const text = piece.trim().replace(/\s+/g, ' ').replace(PREFIXES, '');
      const isOnceover = ONCEOVER.test(text);
      // A ">" inside quotes is a comparison or markup.
      const unquoted = text.replace(/(> ?)?("[^"]*"|'[^']*')/g, (all, arrow) => (arrow ? all : '""'));
      return {
        text,
        isOnceover,
        writes: !isOnceover && WRITERS.some((pattern) => pattern.test(text)),
        onlyReads: READERS.test(text) && !text.includes(' -delete'),
        targets: [...unquoted.matchAll(REDIRECT)].map(([, target]) => target!.replace(/["']/g, '')),
      };
    });

export const wordsOf = (text: string): string[] => text.split(/[\s"'(),=]+/).filter(Boolean);
