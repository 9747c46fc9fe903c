import { headerOf, isWriteMethod, type Exchange } from '@onceover/contract';
import type { HeaderList, Reply } from '@onceover/recorder';
import { textOf } from '../http/send.js';

export const BODY_LIMIT = 256 * 1024;

/** Whether the browser sent this to load a page, as it does for a native form. */
export const isNavigation = ({ headers }: Exchange): boolean =>
  headerOf(headers, 'upgrade-insecure-requests') !== undefined;

export function recordReply(record: Exchange, { status, headers, body }: Reply): void {
  // The body of a successful read matters only when it is data: a page is judged by its screen.
  const matters = isWriteMethod(record.method) || status >= 400 || headers.some(([, value]) => /[/+]json/.test(value));
  record.reply = { status, headers, body: matters ? textOf(body, headers, BODY_LIMIT) : '' };
}

export function recordBody(record: Exchange, bytes: Buffer, headers: HeaderList): void {
  record.body = textOf(bytes.subarray(0, BODY_LIMIT), headers, BODY_LIMIT);
}
