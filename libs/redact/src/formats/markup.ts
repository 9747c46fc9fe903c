import { entities, through } from '../encodings.js';
import { matchAt, nextIndex, Rewriter } from '../rewriter.js';
import { isSecretName } from '../secret-names.js';
import type { Scope } from './scope.js';

const TAG = /<([a-z][\w:.-]*)/gi;
const ATTRIBUTE = /\s*([^\s=<>"'/]+)(?:\s*=\s*(?:"([^"]*)"?|'([^']*)'?|([^\s>]*)))?/dy;
const CONTENT_START = /\s*>\s*(<!\[CDATA\[)?/y;
const CONTENT_END = { cdata: /\]\]>/g, script: /<\/script/gi, text: /</g };
/** These say what an element holds, as in `<input name="csrf">`, and the next ones hold it. */
const NAMING_ATTRIBUTE = /^(?:id|key|name|property|type)$/i;
const HOLDING_ATTRIBUTE = /^(?:content|value)$/i;
/** Elements whose text is the value of what their attributes name. A `<label id="password">` is not one. */
const NAMED_CONTAINER = /^(?:entry|field|param|parameter|property|string|textarea)$/i;
/** XML-RPC and property lists name a value in the element before it: `<name>password</name><value>…`. */
const NAMING_ELEMENT = /^(?:\w+:)?(?:key|name)$/i;
const HOLDING_ELEMENT = /^(?:\w+:)?(?:data|string|value)$/i;

interface Attribute {
  name: string;
  value: string;
  range: [start: number, end: number];
}

/** XML and HTML, read tag by tag with no tree, so that fragments and broken pages work. */
export function redactMarkup(text: string, { masker, nested }: Scope): string {
  const rewriter = new Rewriter(text);
  let position = 0;
  let isValueAwaited = false;
  for (let tag; (tag = matchAt(TAG, text, position));) {
    const element = tag[1]!;
    const { attributes, end } = readAttributes(text, tag.index + tag[0].length);
    const namesSecret = attributes.some(({ name, value }) => NAMING_ATTRIBUTE.test(name) && isSecretName(value));
    const isSecretElement: boolean = isSecretName(element) || (isValueAwaited && HOLDING_ELEMENT.test(element));
    isValueAwaited = false;
    for (const { name, range } of attributes) {
      const secret = isSecretName(name) || ((namesSecret || isSecretElement) && HOLDING_ATTRIBUTE.test(name));
      rewriter.edit(...range, (written) => through(entities, written, secret ? masker.secret : nested));
    }
    position = end;

    const opening = matchAt(CONTENT_START, text, position);
    if (!opening) continue;
    const kind = opening[1] ? 'cdata' : /^script$/i.test(element) ? 'script' : 'text';
    const start = position + opening[0].length;
    position = nextIndex(CONTENT_END[kind], text, start);
    const redact = isSecretElement || (namesSecret && NAMED_CONTAINER.test(element)) ? masker.secret : nested;
    const content = text.slice(start, position).trimEnd();
    isValueAwaited =
      content === ''
        ? isSecretElement && text[position + 1] !== '/'
        : NAMING_ELEMENT.test(element) && isSecretName(content);
    rewriter.edit(start, start + content.length, () =>
      kind === 'text' ? through(entities, content, redact) : redact(content),
    );
  }
  return rewriter.toString();
}

function readAttributes(text: string, start: number): { attributes: Attribute[]; end: number } {
  const attributes: Attribute[] = [];
  let end = start;
  for (let match; (match = matchAt(ATTRIBUTE, text, end)); end += match[0].length) {
    const range = match.indices![2] ?? match.indices![3] ?? match.indices![4];
    if (range) attributes.push({ name: match[1]!, value: text.slice(...range), range });
  }
  return { attributes, end };
}
