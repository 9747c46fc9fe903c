import { expect, it } from 'vitest';
import { renderRun } from '../src/render/run.js';

const judged = { verdict: 'PASS', findings: [], notes: [] };
const scenario = {
  ...judged,
  fault: 'after_commit',
  write: { number: 2, label: 'POST /new' },
  timeline: [],
  screenshots: [],
  readings: {},
};
const render = (parts, isFull = false) =>
  renderRun(
    {
      ...judged,
      name: 'ticket',
      durationMs: 0,
      effect: [],
      ignored: [],
      stores: [],
      blockedHosts: [],
      scenarios: [scenario],
      notApplicable: [],
      control: judged,
      ...parts,
    },
    isFull,
  );

it('says which of two writes to one address a fault does not apply to', () => {
  const notApplicable = [{ fault: 'after_commit', write: 'POST /new', writeNumber: 1, reason: 'It saves nothing.' }];
  expect(render({ notApplicable })).toContain('on POST /new (write 1): It saves nothing.');
});

it('names every finding, and leaves the rows of the later ones to the full report', () => {
  const findings = [...'abcde'].map((table) => ({
    message: `Twice in ${table}.`,
    defect: 'no_key',
    repair: 'Add one.',
    found: [{ table }],
  }));
  const parts = { scenarios: [{ ...scenario, verdict: 'FAIL', findings }] };
  expect(render(parts).match(/Twice in/g)).toHaveLength(5);
  expect(render(parts).match(/found:/g)).toHaveLength(3);
  expect(render(parts, true).match(/found:/g)).toHaveLength(5);
});
