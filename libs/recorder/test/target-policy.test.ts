import { expect, test, vi } from 'vitest';
import { guardedLookup, isForbiddenHost, parseTarget } from '../src/recording.js';

// These are pure decisions. Nothing here opens a connection.

test.each([
  ...[
    '169.254.169.254',
    '0xa9fea9fe',
    '[::ffff:169.254.0.1]',
    'Metadata.Google.Internal.',
    '100.100.100.200',
    '0.0.0.0',
  ],
  ...['[fd00:ec2::254]', '[fe80::1]', '224.0.0.1', '255.255.255.255', '[::]'],
])('%s is refused', (host) => expect(() => parseTarget(`http://${host}/`)).toThrow(/never contacted/));

test.each(['127.0.0.1', '[::1]', '10.1.2.3', 'localhost', 'metadata.example'])('%s is allowed', (host) =>
  expect(isForbiddenHost(host)).toBe(false),
);

test.each(['localhost:3000', 'http://a:b@localhost', 'http://localhost/?a'])('%s is no target', (typed) =>
  expect(() => parseTarget(typed)).toThrow(/must be an http/),
);

test('every address of a name is judged, and only those are handed on', () => {
  const resolved = (...addresses) => {
    const done = vi.fn();
    guardedLookup((_, __, found) =>
      found(
        null,
        addresses.map((address) => ({ address, family: 4 })),
      ),
    )('shop.test', {}, done);
    return done.mock.calls[0];
  };
  expect(resolved('10.0.0.1')).toEqual([null, '10.0.0.1', 4]);
  expect(resolved('10.0.0.1', '169.254.1.1')).toMatchObject([{ code: 'target_refused' }, []]);
});
