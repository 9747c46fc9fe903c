import { isSinkTable } from '@onceover/contract';
import type { RowsEffect } from '../learn/effect.js';
import { valueOf, type Entry } from './values.js';

/**
 * Drops each message that repeats an earlier one's id: its receiver can tell that it is a repeat. An id that every
 * action sends identifies nothing.
 */
export function withoutMarkedRepeats({ table, columns, expected }: RowsEffect, messages: Entry[]): Entry[] {
  const idOf = (message: Entry): unknown => valueOf(message, 'message_id');
  const isFixed =
    columns.get('message_id') === 'value' && !expected.some((one) => String(idOf(one)).includes('{intent}'));
  if (!isSinkTable(table) || isFixed) return messages;
  const seen = new Set<string>();
  return messages.filter((message) => {
    const identity = JSON.stringify([idOf(message), valueOf(message, 'call'), valueOf(message, 'to')]);
    const isRepeat = idOf(message) !== null && seen.has(identity);
    seen.add(identity);
    return !isRepeat;
  });
}
