import type { ExperimentStatus } from '@onceover/contract';
import type { OperationName } from '../table.js';

/** What a model needs besides an operation's summary. An operation with no entry is still a tool. */
export interface Guidance {
  /** When to use it, in the words that a model would search for. */
  use?: string;
  next?: string;
  /** Hermes leaves a plugin's skills out of its index, so a tool has to name them. */
  skill?: 'repair' | 'traffic';
  /** It changes nothing of the user's. */
  readOnly?: true;
  /** Its output is Onceover's own, with no app data or conversation in it. */
  trusted?: true;
}

const reads = (use: string, next?: string): Guidance => ({ use, next, readOnly: true });

export const GUIDANCE: Partial<Record<OperationName, Guidance>> = {
  schema: {
    ...reads(
      'Read it before writing a test case (YAML) for retries, duplicates or crashes.',
      'Write the case, as a file or an object, then call onceover_validate.',
    ),
    trusted: true,
  },
  validate: reads(
    'Use it after writing or editing a case.',
    'Mend any problem. Then call onceover_experiment_prepare, or onceover_run for a single check.',
  ),
  list: reads('Finds existing retry and idempotency test cases.', 'Call onceover_experiment_prepare with a case.'),
  doctor: { use: 'Use it when the browser or storage is missing.', next: 'Tell the user any failed check.' },
  run: {
    use: 'Checks once whether a web app duplicates or loses data on a retry, double submit, race or crash.',
    next: 'Report the verdict and findings. To repair a FAIL, start with onceover_experiment_prepare.',
  },
  compare: {
    use: 'Shows whether a fix that is already made cures a retry bug.',
    next: 'Report the status and its reason.',
  },
  'experiment.prepare': {
    use: 'Start here to check or fix an app where a retry should save one order, payment or record (idempotency). Write the case first: see onceover_schema.',
    skill: 'repair',
  },
  'experiment.run': { use: 'Call it before a fix to reproduce the bug, and after it to reach VERIFIED.' },
  'experiment.status': reads('Check it before claiming that a fix is verified.'),
  'experiment.report': reads('Explains a failure: requests, saved rows and the source diff.'),
  'experiment.audit': reads('Shows whether claims of a verified fix are backed by runs.'),
  'experiment.list': reads(
    'Finds the id of a retry or crash experiment.',
    'Call onceover_experiment_status with an id.',
  ),
  'experiment.watch': { use: 'Hermes then reminds you to verify after each edit to the project.' },
  'experiment.export': { use: 'Keeps a verified fix as a regression test.', next: 'Tell the user where the file is.' },
  'campaign.list': reads(
    'Finds suites of race, contention and retry cases.',
    'Call onceover_campaign_validate with a file.',
  ),
  'campaign.validate': reads(
    'Use it after writing a manifest.',
    'Call onceover_campaign_run with the same parameters.',
  ),
  'campaign.run': {
    use: 'Repeats concurrency, contention and retry cases, to catch a race that fails only sometimes.',
    next: 'Report the counts and reasons. One FAIL among passes is still a failure.',
  },
  'proxy.start': {
    use: 'Starts a recording HTTP proxy in front of an API, to debug it or inject faults. It answers at once.',
    skill: 'traffic',
    next: "Send requests to the proxy's url, then call onceover_traces_list. End with onceover_proxy_stop.",
  },
  'proxy.status': reads('Gives the URL of each recording proxy.'),
  'traces.list': reads('Finds failed or slow HTTP requests.', 'Call onceover_traces_show with an id.'),
  'traces.show': reads('Gives masked headers and bodies.', 'After a fix, send it again with onceover_replay.'),
  'traces.curl': reads('Reproduces an HTTP request in a shell.'),
  drift: reads('Audits an API contract for changed fields, types and statuses.'),
  'drift.openapi': reads('Documents an API from its traffic.'),
  'drift.check': reads('Tests recorded API replies against a contract; "ok" holds the answer.'),
  'chaos.add': {
    use: 'Injects errors such as 429 or 503, latency, resets or lost replies in the recording proxy.',
    next: 'Send requests through the proxy, read onceover_traces_list, then call onceover_chaos_remove.',
  },
  'demo.recorder': { use: 'A simulation on a service of its own, which fills the recorder with examples.' },
  'chaos.list': reads('Shows which faults are being injected.'),
  replay: { use: 'Proves an API fix with the request that failed. It may repeat a write.' },
  'lease.report': {
    use: 'Tells or asks the user through the one speaker that several agents share. Read onceover_lease_context first.',
    next: 'Only the user can answer. Go on with other work, or call onceover_lease_wait.',
  },
  'lease.context': reads('Read it before asking the user something that another agent may have asked.'),
  'lease.status': reads('For agents that share one speaker.'),
  'lease.wait': reads('Use it when you cannot go on without the answer.'),
  'transcript.list': reads('Finds a past chat session.', 'Call onceover_transcript_show with a session.'),
  'transcript.show': reads('Reads chat history.', 'For a tool output in full, call onceover_transcript_output.'),
  'transcript.output': reads('Reads on from an offset.'),
  'transcript.search': reads('Searches chat history.', 'Call onceover_transcript_show with a session.'),
};

const RUN_AGAIN = 'call onceover_experiment_run.';

export const NEXT_BY_STATUS: Record<ExperimentStatus, string> = {
  PREPARED: `Before changing the app, ${RUN_AGAIN}`,
  REPRODUCED: `Repair the app's source, not the case. Then ${RUN_AGAIN}`,
  VERIFIED:
    'Tell the user. Any further edit makes this stale. onceover_experiment_export keeps it as a regression test.',
  PASS_WITHOUT_REPAIR_PROOF: 'Tell the user that the case passes, and that no failure was reproduced before.',
  STALE: `The source has changed since the last run, so ${RUN_AGAIN}`,
  FAIL: `Read the findings and repair the app. Then ${RUN_AGAIN}`,
  INVALID: 'The run proved nothing. Mend what the reason names; a changed case needs onceover_experiment_prepare.',
  ERROR: `Mend the set-up that the reason names (onceover_doctor checks the machine). Then ${RUN_AGAIN}`,
  UNAVAILABLE: 'The evidence cannot be read. Tell the user the reason, and claim nothing.',
};
