const ATTEMPT_WORD = /attempt|retr(y|ies|ied)|replay|redeliver|duplicate|dedup|(^|[_.])(tries|seen|hits?|dups?)($|_)/i;
const COUNTER_NAME = /(^|[_.])(requests?|deliveries|calls)(_?count)?$|(^|[_.])((lock|row)_?)?(version|revision|rev)$/i;

/** Whether a name or a value speaks of attempts, as an app's record of its own retries does. */
export const speaksOfAttempts = (text: unknown): boolean => typeof text === 'string' && ATTEMPT_WORD.test(text);

/** A column that counts how often a row was touched, and says nothing of what the user meant. */
export const isCounter = (column: string): boolean => speaksOfAttempts(column) || COUNTER_NAME.test(column);

/** A table that records that work was done, and is not the work. */
export const isReceiptTable = (table: string): boolean =>
  /idempot|receipt|dedup|processed|audit|attempt|(^|[_:])logs?$/i.test(table);
