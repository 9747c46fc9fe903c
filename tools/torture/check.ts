// The judge of a torture run. It shares no code with the library: it replays the stored history by the rules, and holds
// it against what each process was told.
import type { History } from './history.js';
import type { Note } from './notes.js';

export interface Violation {
  rule: 'two owners' | 'stale publication' | 'lost answer' | 'lost report' | 'repeated' | 'out of order' | 'settled';
  detail: string;
}

export interface Account extends History {
  notes: Note[];
  /** The outlet as a reader is shown it. */
  shown: { seq: number; id: string; knownAnswers: { id: string }[] }[];
}

const ANSWERS_IN_A_SNAPSHOT = 20;

const notesOf = <Name extends Note['event']>({ notes }: Account, name: Name): (Note & { event: Name })[] =>
  notes.filter((note): note is Note & { event: Name } => note.event === name);

const indexBy = <Row, Key extends keyof Row>(rows: Row[], key: Key): Map<Row[Key], Row> =>
  new Map(rows.map((row) => [row[key], row]));

function* owners(account: Account): Generator<Violation> {
  const grants = account.audit.filter(({ action }) => action === 'acquire');
  for (const [index, { epoch }] of grants.entries())
    if (epoch !== index + 1) yield { rule: 'two owners', detail: `Grant ${index + 1} has epoch ${epoch}.` };
  for (const { epoch, owner } of notesOf(account, 'acquired'))
    if (grants[epoch - 1]?.actor !== owner)
      yield {
        rule: 'two owners',
        detail: `${owner} was given epoch ${epoch}, and so was ${grants[epoch - 1]?.actor}.`,
      };
}

function* staleness(account: Account): Generator<Violation> {
  const lawful = new Map<number, History['audit'][number]>();
  let inForce: History['audit'][number] | undefined;
  for (const row of account.audit) {
    if (row.action === 'acquire') inForce = row;
    if (row.action === 'release') inForce = undefined;
    if (row.action === 'publish' && row.epoch === inForce?.epoch && row.actor === inForce.actor)
      lawful.set(row.seq, row);
  }
  for (const { seq, audit } of account.outlet)
    if (!lawful.has(audit)) yield { rule: 'stale publication', detail: `Publication ${seq} is not the holder's.` };
  const outlet = indexBy(account.outlet, 'seq');
  for (const { worker, epoch, count, through } of notesOf(account, 'published'))
    for (let seq = through - count + 1; seq <= through; seq++) {
      const row = lawful.get(outlet.get(seq)?.audit ?? 0);
      if (row?.epoch !== epoch || !row.actor.startsWith(`${worker}:`))
        yield { rule: 'stale publication', detail: `${worker} published ${seq} at epoch ${epoch}, without the role.` };
    }
}

function* answers(account: Account): Generator<Violation> {
  const [events, outlet] = [indexBy(account.events, 'id'), indexBy(account.outlet, 'event')];
  const answered = notesOf(account, 'answered');
  for (const { id, question, text } of answered) {
    const row = events.get(id);
    if (row?.text !== text || row.question !== events.get(question)?.seq || !outlet.has(row.seq))
      yield { rule: 'lost answer', detail: `The answer to ${question} is not stored and published as it was given.` };
  }
  const shown = indexBy(account.shown, 'id');
  for (const { id, task, began } of notesOf(account, 'reported')) {
    const known = shown.get(id)?.knownAnswers.map((answer) => answer.id);
    if (!known) continue;
    const oldest = known.length < ANSWERS_IN_A_SNAPSHOT ? 0 : (events.get(known[0]!)?.seq ?? 0);
    for (const answer of answered.filter((one) => one.task === task && one.at < began))
      if (!known.includes(answer.id) && (events.get(answer.id)?.seq ?? Infinity) > oldest)
        yield { rule: 'lost answer', detail: `${id} was published without the earlier answer to ${answer.question}.` };
  }
}

function* reports(account: Account): Generator<Violation> {
  const [events, outlet] = [indexBy(account.events, 'id'), indexBy(account.outlet, 'event')];
  const audit = indexBy(account.audit, 'seq');
  const settlements = indexBy(
    account.events.filter(({ kind }) => kind === 'answer' || kind === 'withdrawal'),
    'question',
  );
  if (events.size < account.events.length) yield { rule: 'repeated', detail: 'An id is stored twice.' };
  if (outlet.size < account.outlet.length) yield { rule: 'repeated', detail: 'An event is published twice.' };
  for (const [index, { seq, event }] of account.outlet.entries())
    if (seq !== index + 1 || event < (account.outlet[index - 1]?.event ?? 0))
      yield { rule: 'out of order', detail: `Publication ${seq} is out of its place.` };
  for (const { id, question } of notesOf(account, 'withdrew'))
    if (!events.has(id)) yield { rule: 'lost report', detail: `The withdrawal of ${question} is not stored.` };

  const published: { place: number; began: number; at: number; id: string }[] = [];
  for (const { id, text, began, at } of notesOf(account, 'reported')) {
    const row = events.get(id);
    if (row?.text !== text) {
      yield { rule: 'lost report', detail: `${id} was acknowledged, and is not stored.` };
      continue;
    }
    // Its turn came with the first publication of it or of anything later.
    const turn = outlet.get(row.seq) ?? account.outlet.find(({ event }) => event > row.seq);
    const wasSettled = (settlements.get(row.seq)?.seq ?? NaN) <= (audit.get(turn?.audit ?? 0)?.events ?? Infinity);
    if (turn?.event === row.seq) published.push({ place: turn.seq, began, at, id });
    if (turn?.event === row.seq && wasSettled)
      yield { rule: 'settled', detail: `${id} was asked after it was settled.` };
    if (turn?.event !== row.seq && !wasSettled) yield { rule: 'lost report', detail: `${id} was never published.` };
  }
  let latestStart = 0;
  for (const { id, began, at } of published.sort((one, other) => one.place - other.place)) {
    if (at < latestStart) yield { rule: 'out of order', detail: `${id} follows a report begun after its receipt.` };
    latestStart = Math.max(latestStart, began);
  }
}

export const check = (account: Account): Violation[] =>
  [owners, staleness, answers, reports].flatMap((rule) => [...rule(account)]);
