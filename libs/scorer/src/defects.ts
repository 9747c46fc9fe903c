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
  double_submit:
    'Give each rendered form one key, and store it under a unique constraint. Disabling the control only hides the problem.',
  transport_repeats:
    'A browser or a proxy can repeat a request unasked. Have the server, and not only the page, recognise the intent by a key.',
  check_then_insert:
    'Two copies both saw "not there yet". Claim the key by inserting it under a unique constraint; the loser gets the first result, or a 409 that it can retry.',
  separate_commits:
    'The effect and its receipt commit separately. Put them in one transaction; for a remote effect, pass it a stable key.',
  message_sent_twice:
    'Write the message to an outbox with the row, and give it an id that stays the same on every attempt.',
  key_not_bound:
    'Store a fingerprint of the request with its key, and refuse the same key with other content with a 422.',
  acknowledged_before_commit: 'Commit, then answer. Or answer 202 once the work is durably queued.',
  follow_up_never_happens:
    'Write an outbox entry with the row, and have a worker pick up entries that were left. If yours needs longer, raise patience: in the case.',
  late_overwrite: 'Send the version that the change is based on, and have the server refuse an older one.',
  marker_outlives_owner:
    'Claim the key inside the transaction that does the work, or give the claim a short lease. If yours is longer, raise patience: in the case.',
  failure_remembered: 'Release the key when the work is known to have been rolled back.',
  false_failure: 'Treat a failure as an unknown outcome: keep the key and the entry, and read back or retry with them.',
  unguarded_contention:
    'Make the check part of the write, as in UPDATE … WHERE stock > 0, or lock the row before reading it.',
  legitimate_use_refused: 'The app must still serve requests that do not compete.',
  not_idempotent: 'Make a repeat change nothing, or remove "repeat: same" from the case.',
  broken_expectation: 'Mend the app, or the entry under expect: if that is what is wrong.',
} as const;

export type Defect = keyof typeof DEFECTS;
