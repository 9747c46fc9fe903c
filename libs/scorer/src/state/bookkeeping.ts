const ATTEMPT_WORD = /attempt|retr(y|ies|ied)|replay|redeliver|duplicate|dedup|(^|[_.])(tries|seen|hits?|dups?)($|_)/i;
const COUNTER_NAME = /(^|[_.])(requests?|deliveries|calls)(_?count)?$|(^|[_.])((lock|row)_?)?(version|revision|rev)$/i;

/** Whether a name or a value speaks of attempts, as an app's record of its own retries does. */
export const speaksOfAttempts = (text: unknown): boolean => typeof text === 'string' && ATTEMPT_WORD.test(text);

/** A column that counts how often a row was touched, and says nothing of what the user meant. */
export const isCounter = (column: string): boolean => speaksOfAttempts(column) || COUNTER_NAME.test(column);

/** A table that records that work was done, and is not the work. */
export const isReceiptTable = (table: string): boolean =>
  /idem(pot|$)|receipt|dedup|processed|audit|attempt|(^|[_:])logs?$/i.test(table);

/** A table that tells what became of other rows. */
export const isHistoryTable = (table: string): boolean =>
  isReceiptTable(table) || /histor|revision|version|activit|change_?log|transition|notification/i.test(table);

const STATE_STAMP = /(?<!updat|modifi|access|us|touch)ed(_?at|_?on|_?date|_?time)?$|paid|sent|done/i;

/** The present time in a column that is not named for a state, as `deleted_at` and `paid_on` are. */
export const isLastSeenStamp = ({ column, to }: { column: string; to: unknown }): boolean =>
  to === '<now>' && !STATE_STAMP.test(column);

/** A table that by its name has a row for each request, or counts them. */
export const isTrafficTable = (table: string): boolean =>
  /(request|access|http|api)_?logs?$|attempts?$|rate_?limit|throttl|(^|[_:])hits$/i.test(table);

/** A column named for how much of something the user wants. */
export const isQuantity = (column: string): boolean =>
  /qty|quantity|amount|units|votes|likes|seats|total|points|count$|^n$/i.test(column);

/** A column named for something that is added up. */
export const isTotal = (column: string): boolean =>
  isQuantity(column) || /cents|credit|balance|stock|score|\.length$/i.test(column);

/** A table with a row for each setting, which is made when that is first set. A poll's options are no settings. */
export const isSettingsTable = (table: string): boolean =>
  /(^|[_:.])(config(uration)?s?|settings?|pref(erence)?s)$|(^|[:.])(wp_)?options$/i.test(table);
