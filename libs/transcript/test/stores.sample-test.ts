import { chmodSync, copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { TranscriptReader } from '../src/index.js';
import { ids, items, steps, tempFolder } from './fixture.js';

const SAMPLES = fileURLToPath(new URL('../../../../shared/hermes-stores', import.meta.url));

describe.each(['schema22', 'schema26', 'schema31-derived'])('%s', (folder) => {
  const expected = JSON.parse(readFileSync(join(SAMPLES, folder, 'expected.json'), 'utf8'));
  const sessions = Object.entries<{ name; display_ids; resume_id }>(expected.sessions);
  const named = (name) => sessions.find(([, session]) => session.name === name)![0];
  const open = () => {
    const home = tempFolder();
    copyFileSync(join(SAMPLES, folder, 'state.db'), join(home, 'state.db'));
    chmodSync(join(home, 'state.db'), 0o600);
    return new TranscriptReader({ home });
  };

  it.each(sessions)('%s gives its display ids, whole and in pages, and where it resumes', async (id, session) => {
    const reader = open();
    expect(ids(await reader.rows(id, { alone: true }))).toEqual(session.display_ids);
    let page = await reader.page(id, { alone: true, limit: 3 });
    const paged = ids(page.rows);
    while (page.hasMore) {
      page = await reader.page(id, { alone: true, limit: 3, before: page.first });
      paged.unshift(...ids(page.rows));
    }
    expect(paged).toEqual(session.display_ids);
    expect((await reader.describe(id)).id).toBe(session.resume_id);
  });

  it('lists what Hermes lists', async () => {
    const unlisted = [named('lineage-parent'), named('subagent')];
    const listed = expected.native_listed_ids ?? sessions.map(([id]) => id).filter((id) => !unlisted.includes(id));
    expect(ids((await open().list()).conversations).sort()).toEqual(listed.toSorted());
  });

  it('reads the work, the steer and the prompt that a summary carries', async () => {
    const reader = open();
    expect(steps(await reader.page(named('tools'))).map(({ label, status }) => `${label}: ${status}`)).toEqual([
      'Read src/orders.js: ok',
      'Searched for INSERT: ok',
      'Ran npm test: failed',
      'Wrote src/orders.js: ok',
      'Ran npm test -- --verbose: ok',
    ]);
    const notices = await reader.page(named('notices'));
    expect(steps(notices)[0].result.text).toBe('12 passed');
    expect(items(notices)).toContainEqual(expect.objectContaining({ kind: 'steer', text: 'Skip the browser suite.' }));
    const chat = await reader.page(named('recorded CLI chat'));
    expect(items(chat)).toContainEqual(expect.objectContaining({ kind: 'prompt', row: 23, text: 'Explain the key' }));
    expect(steps(chat).at(-1).tool).toBe('probe_echo');
  });
});
