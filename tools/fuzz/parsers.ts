// Every parser that this project wrote itself, with the pieces of its grammar.
import { jsonLeaves, OnceoverError, parseCase, parseJson } from '@onceover/contract';
import { Contract, contentOf, specAuditor, toOpenApi } from '@onceover/drift';
import { createRedactor } from '@onceover/redact';
import { CASE_FILE } from '../../libs/contract/src/case/case-file-kind.js';
import { readDocument } from '../../libs/contract/src/case/document.js';
import { parseJsonText } from '../../libs/contract/src/files/json-text.js';
import { jsonTables } from '../../libs/observers/src/json-tables.js';
import { durationOf } from '../../libs/operations/src/recorder/inputs.js';
import { diffBodies } from '../../libs/recorder/src/replay/body-diff.js';
import { replaceMasks } from '../../libs/recorder/src/replay/unmask.js';
import { Placeholders } from '../../libs/runner/src/placeholders.js';
import { claimIn } from '../../libs/scorer/src/audit/claim.js';
import { partsOf } from '../../libs/scorer/src/audit/shell.js';
import { clockOf } from '../../libs/scorer/src/learn/clock.js';
import { bodyFields } from '../../libs/scorer/src/learn/payload.js';
import { decodeContent } from '../../libs/transcript/src/rows/content.js';
import { carriedMessage } from '../../libs/transcript/src/rows/markers.js';
import { readResult } from '../../libs/transcript/src/turns/result.js';

export interface Parser {
  pieces: string[];
  /** May throw an `OnceoverError`, and nothing else. */
  read(text: string): unknown;
}

/** Pieces are written with "·" between them. */
const parser = (pieces: string, read: Parser['read']): Parser => ({
  pieces: [...pieces.split('·'), 'a', '1', ' ', '\n', '\0', '\ud800', 'é', 'constructor', '__proto__'],
  read,
});

const JSON_PIECES = '{·}·[·]·"·\\·:·,·"a":·{"a":·[1,·1e999·-·null·12345678901234567890·\\u·"__proto__":·"toString":';
const PROSE = 'password·token=·Cookie: ·Bearer ·=·:·"·\'·\\"·\\·@·://·/·&·?·;·-·.·_·%·%25·eyJ·sk-·[secret:0123abcd]';
const MARKUP = '<a·<input name=password ·<script>·<![CDATA[·>·<·/·="·\'·=·&#·;·value·<password>·\t';
const MULTIPART = '--b·\r\n·\r\n\r\n·; name="·password·"·content-type:·Content-Disposition: form-data·--';
const KEY = '-----BEGIN PRIVATE KEY-----·-----END ·-----BEGIN ·/services/T·ghp_·AKIA·12345678:';
const STEER =
  '\n[OUT-OF-BAND USER MESSAGE]\n·[/OUT-OF-BAND USER MESSAGE]·<untrusted_tool_result·</untrusted_tool_result>';

const withCase = (more: object): unknown =>
  parseCase({ app: { start: 'a' }, state: { sqlite: 'a' }, journey: [{ goto: '/' }], ...more });

function learn(path: string, body: string, isCut: boolean): unknown {
  const contract = new Contract();
  const reply = contentOf(body, 'application/json', isCut);
  for (const status of [200, 200, 404]) contract.observe({ method: 'GET', path, status, reply, request: reply });
  contract.accept();
  return JSON.stringify(toOpenApi('http://localhost', new Contract(contract.save()).routes()));
}

const audit = await specAuditor({
  openapi: '3.1.0',
  paths: { '/{a}.{b}.{c}/x': { get: {} }, '/{a}-{b}/{c}{d}/x': { get: {} } },
});
const clock = clockOf({ startedAt: '2026-01-02T03:04:05Z', durationMs: 1 });
const header = (name: string) => (text: string) => createRedactor().headers([[name, text]]);
const fieldsOf = (type: string) => (body: string) => bodyFields({ headers: [['content-type', type]], body } as never);

export const PARSERS: Record<string, Parser> = {
  'masking: text': parser(`${PROSE}·${KEY}`, (text) => createRedactor({ secrets: ['aaaa'] }).text(text)),
  'masking: JSON': parser(`${JSON_PIECES}·"password":·token=`, (text) => createRedactor().body(text, 'text/json')),
  'masking: markup': parser(MARKUP, (text) => createRedactor().body(`<a>${text}`)),
  'masking: form': parser(PROSE, (text) => createRedactor().body(text, 'application/x-www-form-urlencoded')),
  'masking: multipart': parser(MULTIPART, (text) => createRedactor().body(text, 'multipart/form-data; boundary=b')),
  'masking: URL': parser(`${PROSE}·#·/reset/·//`, (text) => createRedactor().url(text)),
  'masking: cookies': parser(PROSE, header('Cookie')),
  'masking: links': parser(`${PROSE}·<·>`, header('Link')),
  unmasking: parser(`${PROSE}·<·name="`, (text) => replaceMasks(text, { kind: 'url' }, String)),
  'replay differences': parser(`${JSON_PIECES}·\\"`, (text) =>
    diffBodies({ text } as never, { text: text.replace('1', '2') } as never),
  ),
  'JSON files': parser(`${JSON_PIECES}·//`, (text) => parseJsonText(text, 'a.json', CASE_FILE)),
  'JSON stores': parser(JSON_PIECES, (text) => jsonTables(parseJson(text), 'a')),
  'JSON cells': parser(JSON_PIECES, (text) => jsonLeaves(parseJson(text), { lengths: true })),
  'partial JSON': parser(JSON_PIECES, (text) => learn('/', text, true)),
  'JSON shapes': parser(JSON_PIECES, (text) => learn('/', text, false)),
  routes: parser('/·/a·{·}·?·#·%·_·-·A·a_', (text) => learn(text, '{}', false)),
  'OpenAPI routes': parser('/·.·-·/x·?', (path) => audit({ method: 'GET', path, status: 200 })),
  YAML: parser('{·}·[·]·,·: ·- ·? ·#·&a ·*a ·<<: ·!!set ·!!binary ·!!omap ·|·"·\'·\t·---·a: 1\n·.inf·json: ', (text) =>
    withCase(Object(readDocument(text, 'a.yaml').value)),
  ),
  commands: parser('"·\'·\\·$\'·$"·\\x·\\u{·\\U·\\c·$PORT·${·&&·>·=·FFFFFFFF', (start) => withCase({ app: { start } })),
  durations: parser('.·ms·s·m·-·e·9', (timeout) => [withCase({ timeout }), durationOf('since', timeout)]),
  placeholders: parser('{·}·{a}·{env.·$&·/·%', (text) =>
    new Placeholders().set('a', '{a}$&').fillDeep({ [text]: text }),
  ),
  'request fields': parser(`${JSON_PIECES}·=·&·%`, fieldsOf('text/plain')),
  'multipart fields': parser(MULTIPART, fieldsOf('multipart/form-data')),
  times: parser('2026-01-02·T·03:04·:·.·-·9999999999', (text) => clock(text, 'created_at')),
  'transcript content': parser(`${JSON_PIECES}·"text":·"type":`, (text) => decodeContent(`\0json:${text}`)),
  'transcript summaries': parser('[PRIOR CONTEXT·[CONTEXT SUMMARY]:·\n--- END OF CONTEXT SUMMARY', carriedMessage),
  'tool results': parser(`${JSON_PIECES}·${STEER}·"error":`, (text) => readResult('terminal', text)),
  'shell commands': parser('"·\'·#·;·|·&&·>·a=1 ·env ·sed ·-i·-·/·npx ·open(·git ·timeout ', partsOf),
  claims: parser('{·}·"status":·"result": {·"id":·\\"·"·VERIFIED', (output) =>
    claimIn({ input: output, output } as never, 'aaaa', true),
  ),
};

/** The error that a parser should not have thrown for this text, if any. */
export function crashOf({ read }: Parser, text: string): unknown {
  try {
    read(text);
  } catch (error) {
    if (!(error instanceof OnceoverError)) return error;
  }
}
