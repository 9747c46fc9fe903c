import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { decodeBody } from '../src/index.js';

const text = Array.from({ length: 5000 }, (_, index) => `row ${index * 7919}`).join('\n');
const decode = (bytes: Buffer, coding: string, limit?: number) =>
  decodeBody(bytes, [['Content-Encoding', coding]], limit)?.toString();

describe.each([
  ['identity', Buffer.from(text)],
  ['gzip', gzipSync(text)],
  ['deflate', deflateSync(text)],
  ['Deflate', deflateRawSync(text)],
  ['br', brotliCompressSync(text)],
])('%s', (coding, wire) => {
  test('decodes a whole body', () => expect(decode(wire, coding)).toBe(text));

  test('decodes the start of a truncated body', () => {
    const start = decode(wire.subarray(0, wire.length / 2), coding)!;
    expect(start.length).toBeGreaterThan(1000);
    expect(text.startsWith(start)).toBe(true);
  });

  test('stops at the limit', () => {
    const start = decode(wire, coding, 1000)!;
    expect(start.length).toBeGreaterThan(900);
    expect(text.slice(0, 1000).startsWith(start)).toBe(true);
  });
});

test('undoes stacked codings', () => expect(decode(brotliCompressSync(gzipSync(text)), 'gzip, br')).toBe(text));

test('gives nothing for an unknown coding or corrupt data', () => {
  expect(decode(gzipSync(text), 'snappy')).toBeUndefined();
  expect(decode(Buffer.from('not gzip at all'), 'gzip')).toBeUndefined();
});
