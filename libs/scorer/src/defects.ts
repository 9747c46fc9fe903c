/** The known ways of going wrong, each with its usual repair. */
export const DEFECTS = {
  no_operation_identity:
    'Nothing in the request tells a retry from a new action. Have the client make one key for each intent, and store it under a unique constraint in the transaction that does the work.',
  key_changes_on_retry:
    'The retry carried a new key. Make the key when the intent forms, and keep it until the outcome is known.',
  key_not_honoured:
    'The retry carried the same key, and the app did the work again. Store the key under a unique constraint in the transaction that does the work, and answer a repeat with the first result.',
  receipts_in_memory:
    'The app knows a retry until it restarts. Keep receipts in the database that holds the effect, in the same transaction.',
  relative_update_repeated:
    'Record each change in a ledger row that is unique by its key, in the transaction that moves the total.',
  toggle_undoes_itself: 'Send the value that the user wants, not an order to flip it.',
  over_eager_deduplication:
    'Identify the intent, not its content: a new intent gets a new key. If doing this again is meant to change nothing, add "repeat: same" to the case.',
  half_finished_write: 'Do all parts of the action in one transaction, or in steps that resume from a stored position.',
  retry_trips_over_first_attempt:
    'Recognise the same intent, and answer it with the first status, headers and body. Keep errors for real conflicts.',
  client_cannot_recover: 'Keep the input after a failure, and let the user send it again.',
  false_success: 'Confirm only when the app has acknowledged the write. Keep the input, and show what is still unsent.',
  not_idempotent: 'Make a repeat change nothing, or remove "repeat: same" from the case.',
  broken_expectation: 'Mend the app, or the entry under expect: if that is what is wrong.',
} as const;

export type Defect = keyof typeof DEFECTS;
