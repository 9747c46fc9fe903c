import fc from 'fast-check';
import { expect, test } from 'vitest';
import { exactNumber } from '../src/server/exact-number.js';
import { parseServerUrl, withDatabase } from '../src/server/server-url.js';

test.each([
  ['127.0.0.1:5432', 'not a valid URL'],
  ['mysql://me:secret@127.0.0.1/shop', 'does not start with postgres://'],
  ['postgres://me:secret/x@127.0.0.1/shop', 'not a valid URL'],
  ['postgres://me:12/secret@127.0.0.1/shop', 'an @ after the host'],
  ['postgres://me:12?secret@127.0.0.1/shop', 'an @ after the host'],
  ['postgres://me:12#secret@127.0.0.1/shop', 'an @ after the host'],
  ['postgres://me:secret%@127.0.0.1/shop', 'a % that starts no escape'],
  ['postgres://me:secret@127.0.0.1', 'names no database'],
])('%s is refused without being quoted', (url, cause) => {
  const parse = () => parseServerUrl('postgres', url, { needsDatabase: true });
  expect(parse).toThrow(cause);
  expect(parse).not.toThrow('secret');
});

test("a scratch URL keeps the app's driver and options, and nothing that names the user's database", () => {
  const url = parseServerUrl('postgres', 'postgresql+psycopg://me@localhost/shop?dbname=shop&sslmode=disable', {
    needsDatabase: true,
  });
  expect(withDatabase(url, 'scratch').href).toBe('postgresql+psycopg://me@localhost/scratch?sslmode=disable');
});

test('a decimal is a number only where that loses nothing', () => {
  expect(['100', '100.00', '0.00', '-19.90', '0.10000000000000000001', 'NaN'].map(exactNumber)).toEqual([
    100n,
    100n,
    0n,
    -19.9,
    '0.10000000000000000001',
    'NaN',
  ]);
  const digits = fc.bigInt({ min: 1n, max: 10n ** 18n });
  const property = fc.property(digits, digits, (whole, part) => {
    expect(String(exactNumber(`${whole}.${part}10`))).toBe(`${whole}.${part}1`);
  });
  fc.assert(property, { seed: 3 });
});
