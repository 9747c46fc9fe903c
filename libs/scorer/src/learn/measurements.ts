import type { Pass } from '@onceover/contract';
import { stepOf, tableOf, type Changes, type Edit } from '../state/values.js';
import { textsSentIn } from './payload.js';

/** Clean runs go side by side, so they may well measure the same. */
const MEASURED = /(^|[_.])(avg|average|duration|uptime)(_|$)|(lead|cycle|wait|response|run|processing)_?time/i;

/** Tells edits to a number that the app works out from the clock. `clean` is what the clean `pass` changed. */
export function measuredTestFor(clean: Changes, pass: Pass): (table: string, edit: Edit) => boolean {
  // Most forms send a 0 or a 1 for something.
  const sent = new Set(textsSentIn(pass).filter((text) => !/^[01]$/.test(text)));
  const savesMore = [...clean.values()].some(
    ({ added, removed, edits }) => added.length + removed.length > 0 || edits.some((e) => !MEASURED.test(e.column)),
  );
  const wasSent = (edit: Edit): boolean => sent.has(String(edit.to)) || sent.has(String(Math.abs(stepOf(edit) ?? NaN)));
  return (table, { column, to }) =>
    savesMore &&
    typeof to === 'number' &&
    MEASURED.test(column) &&
    !tableOf(clean, table).edits.some((edit) => edit.column === column && wasSent(edit));
}
