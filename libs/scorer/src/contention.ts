import { jsonLeaves, parseJson, plural } from '@onceover/contract';
import type {
  ContentionEvidence,
  ControlResult,
  Finding,
  Invariant,
  Row,
  ScenarioResult,
  Trial,
} from '@onceover/contract';
import { describeEnding } from './client/outcome.js';
import type { Defect } from './defects.js';
import { asFinding } from './diagnose.js';
import { checkQuery, equals } from './expectations.js';
import { isAccepted } from './learn/writes.js';

type Rules = ContentionEvidence['rules'];

function brokenInvariants(invariants: Invariant[], answers: Row[][], { exchanges }: Trial): string[] {
  return invariants.flatMap((invariant, index) => {
    if ('query' in invariant) return checkQuery(invariant, answers[index] ?? []).map(({ message }) => message);
    const count = exchanges.filter(({ reply }) => reply?.status === invariant.status).length;
    return count === invariant.count
      ? []
      : [`Expected ${plural(invariant.count, 'answer')} with ${invariant.status}, found ${count}.`];
  });
}

function findingsOf(
  rules: Rules,
  invariants: Invariant[],
  trial: Trial,
  defect: Defect,
  needsSuccess: boolean,
): Finding[] {
  const isAllowed = (status: number): boolean =>
    needsSuccess ? status < 400 : (rules.statuses?.includes(status) ?? status < 500);
  const refusals = trial.exchanges
    .filter(({ reply }) => !reply || !isAllowed(reply.status))
    .map((exchange) => `${exchange.method} ${exchange.url} ${describeEnding(exchange)}.`);
  return [...new Set([...brokenInvariants(invariants, trial.after, trial), ...refusals])].map((message) =>
    asFinding({ kind: 'invariant', message }, defect),
  );
}

function whyInvalid(rules: Rules, trial: Trial, isRace: boolean): string | undefined {
  const [dirty] = brokenInvariants(rules.baseline, trial.baseline, trial);
  if (dirty) return `The baseline is wrong. ${dirty} Mend app.setup, app.reset or before.`;
  if (!isRace) return undefined;
  if (!trial.overlapped) return 'The requests were never all with the app at once, so nothing competed.';
  const lacking = Object.entries(rules.reply_fields).find(([path, wanted]) =>
    trial.exchanges.some(({ reply }) => !equals(new Map(jsonLeaves(parseJson(reply?.body ?? ''))).get(path), wanted)),
  );
  return lacking && `A reply lacks ${lacking[0]}: ${JSON.stringify(lacking[1])}, which reply_fields asks for.`;
}

function verdictOf(reason: string | undefined, findings: Finding[]): ControlResult {
  if (reason) return { verdict: 'INVALID', reason, findings: [], notes: [] };
  return { verdict: findings.length > 0 ? 'FAIL' : 'PASS', findings, notes: [] };
}

export function judgeContention({ rules, control, trials }: ContentionEvidence): {
  scenarios: ScenarioResult[];
  control: ControlResult;
} {
  const scenarios = trials.map((trial, index): ScenarioResult => {
    const [first] = trial.exchanges;
    return {
      fault: 'contention',
      write: { number: 1, label: `${first?.method} ${first?.url}` },
      point: trials.length > 1 ? `round ${index + 1}` : undefined,
      ...verdictOf(
        whyInvalid(rules, trial, true),
        findingsOf(rules, rules.invariants, trial, 'unguarded_contention', false),
      ),
      timeline: [
        {
          at: 0,
          actor: 'client',
          to: 'app',
          text: `sends ${plural(trial.exchanges.length, 'request')} at once, each a new intent`,
        },
        { at: 0, actor: 'store', text: trial.proof },
        {
          at: 0,
          actor: 'app',
          to: 'client',
          text: `answers ${trial.exchanges.map(({ reply }) => reply?.status ?? 'nothing').join(', ')}`,
        },
      ],
      screenshots: [],
      readings: {},
    };
  });
  // With nothing else said of it, legitimate use must simply succeed.
  const needsSuccess = rules.controlInvariants.length === 0 || !control.exchanges.some(isAccepted);
  const findings = findingsOf(rules, rules.controlInvariants, control, 'legitimate_use_refused', needsSuccess);
  return { scenarios, control: verdictOf(whyInvalid(rules, control, false), findings) };
}
