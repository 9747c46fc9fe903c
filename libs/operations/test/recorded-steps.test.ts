import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { confirmationIn } from '../src/recorder/cases/confirmation.js';
import { Uploads } from '../src/recorder/cases/uploads.js';

const screen = (at, text, successes = []) => ({ kind: 'screen', at, text, successes });
const confirmation = (...after) => confirmationIn([screen(1, 'Saved searches'), ...after], 5, 10, ['Parcel sent']);

test.each([
  ['Notes\nNote created.', 'Note created.'],
  ['✓ Order confirmed', 'Order confirmed'],
  ['Thank you! Order 1041 is confirmed.', 'Thank you!'],
])('%j confirms with %j', (text, see) => expect(confirmation(screen(6, text))).toBe(see));

test.each([
  'Order 1041 confirmed',
  'Booking QXZRT confirmed',
  'Project brave-otter created',
  'Updated at 10:42',
  'Posted just now',
  'Saved searches',
  'Parcel sent',
  'The note was not saved',
  'Your order is being placed',
  'Edit',
])('%j is no confirmation', (text) => expect(confirmation(screen(6, text))).toBeUndefined());

test('words that went away, or came after the next gesture, are no confirmation', () => {
  expect(confirmation(screen(6, 'Note created'), screen(7, 'Notes'), screen(11, 'Note deleted'))).toBeUndefined();
});

test('words that are styled as a success may be in any language', () => {
  expect(confirmation(screen(6, 'Notizen\nGespeichert', ['Gespeichert']))).toBe('Gespeichert');
});

test('an upload stays in its folder, keeps its name, and replaces no other file', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'uploads-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const first = new Uploads(join(folder, 'case.yaml'));
  expect(first.add('a.txt', Buffer.from('one'))).toBe('case-uploads/a.txt');
  expect(first.add('../{port}', Buffer.from('one'))).toBe('case-uploads/..__port_');
  await first.save();
  const second = new Uploads(join(folder, 'case.yaml'));
  expect(second.add('a.txt', Buffer.from('one'))).toBe('case-uploads/a.txt');
  expect(second.add('a.txt', Buffer.from('two'))).toBe('case-uploads/2/a.txt');
  second.add('large.zip', undefined);
  expect(await second.save()).toEqual(['case-uploads/large.zip']);
  expect(readFileSync(join(folder, 'case-uploads/a.txt'), 'utf8')).toBe('one');
});
