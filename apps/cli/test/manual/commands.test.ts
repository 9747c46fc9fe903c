import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { HermesStore } from '../../../../libs/transcript/test/hermes-store.js';
import { eventually, freePort, workspace } from '../cli.js';
import { CASE, experimentIn, git, REPAIRS, shop, writeShop } from '../shop.js';
import { blocksOf, linesOf, PAGES, ROOT } from './pages.js';
import { follow } from './reader.js';
import { serveShop } from './served-shop.js';

/** These wait for a person at a browser. record.test.ts plays that person. */
const NEEDS_A_PERSON = /^onceover (?:init|record \S+ --start)/;

/** The broken shop, as `node server.js`, with this case as checkout.yaml. */
function ownApp(text = CASE) {
  const space = shop();
  space.write('server.js', "import './dist/checkout.js';");
  space.write('checkout.yaml', text);
  space.write('.gitignore', 'node_modules\n*.html\n*.md\n*.xml\n*.bundle.json\n');
  git(space.cwd, 'add', '.');
  git(space.cwd, 'commit', '-qm', 'Add a case');
  git(space.cwd, 'branch', '-M', 'main');
  return space;
}

const WALKS = {
  async 'README.md'(page) {
    const { code, stdout } = await ownApp(blocksOf(page, 'yaml')[0]).run(['run', 'checkout.yaml']);
    expect([code, stdout]).toEqual([1, expect.stringContaining('One action saved 2 rows in `orders`')]);
  },

  async 'docs/first-run.md'(page) {
    const space = workspace();
    symlinkSync(join(ROOT, 'apps'), join(space.cwd, 'apps'));
    const outputOf = await follow(page, space);
    const words = (text) => text.replace(/\s+/g, ' ').trim();
    for (const line of blocksOf(page, 'text')[0].split('\n')) expect(words(outputOf(/demo/))).toContain(words(line));
  },

  async 'docs/your-app.md'(page) {
    const adapt = (line) => !NEEDS_A_PERSON.test(line) && line;
    const outputOf = await follow(page, ownApp(blocksOf(page, 'yaml')[0]), { adapt });
    await eventually(() => expect(outputOf(/--watch/)).toContain('FAIL'));
  },

  async 'docs/ci.md'(page) {
    const space = ownApp();
    const { id } = await experimentIn(space);
    await space.run(['experiment', 'export', id, '--out', 'checkout.bundle.json']);
    mkdirSync(join(space.cwd, 'cases'));
    for (const name of ['one', 'two']) space.write(`cases/${name}.yaml`, CASE.replace('dist/', '../dist/'));
    writeShop(space.cwd, REPAIRS.durable);
    const summary = join(space.temporary, 'summary.md');
    await follow(page, space, { env: { RUNNER_TEMP: space.temporary, GITHUB_STEP_SUMMARY: summary } });
    expect(readFileSync(summary, 'utf8').replaceAll('\\', '')).toContain('PASS_WITHOUT_REPAIR_PROOF');
    expect(readFileSync(join(space.cwd, 'results.xml'), 'utf8')).toContain('failures="0"');
  },

  async 'docs/experiments.md'(page) {
    const space = ownApp();
    cpSync(space.cwd, join(space.cwd, '../old-copy'), { recursive: true });
    let prepared;
    async function adapt(line) {
      if (line === '# repair the app') {
        writeShop(space.cwd, REPAIRS.durable);
        git(space.cwd, 'commit', '-qam', 'Keep receipts');
      }
      if (line.includes(' ID')) {
        const [{ id }] = (await space.json(['experiment', 'list'])).experiments;
        prepared ??= await space.json(['experiment', 'run', id]);
        // With no terminal, the yes is an option.
        return line.replace(' ID', ` ${id}${line.includes(' run ') ? ` --approve ${prepared.plan.digest}` : ''}`);
      }
      if (!line.includes(':3001')) return line;
      const [broken, repaired] = [await serveShop(space, 'broken'), await serveShop(space, 'repaired')];
      space.write('checkout.yaml', CASE.replace(/^state.*/m, `state: { sqlite: '${space.temporary}/{port}.db' }`));
      return line.replace(/\b300[12]\b/g, (port) => (port === '3001' ? broken : repaired));
    }
    const outputOf = await follow(page, space, { adapt });
    for (const target of [/HEAD~1/, /old-copy/, /http:/]) expect(outputOf(target)).toContain('VERIFIED');
  },

  async 'docs/campaigns.md'(page) {
    const space = ownApp();
    const manifest = blocksOf(page, 'yaml')[0];
    space.write('nightly.yaml', manifest);
    for (const [file] of manifest.matchAll(/cases\/[\w-]+\.yaml/g)) {
      mkdirSync(join(space.cwd, file, '..'), { recursive: true });
      space.write(file, CASE.replace('app:', `app:\n  cwd: ${space.cwd}`).replace(', restart_after_commit', ''));
    }
    expect((await follow(page, space))(/campaign run/)).toContain('FAIL');
  },

  async 'docs/recorder.md'(page) {
    const space = ownApp();
    const [app, proxy] = [await serveShop(space, 'broken'), await freePort()];
    async function adapt(line) {
      if (line.includes('traces list')) {
        const headers = { 'Idempotency-Key': 'first', 'Content-Type': 'application/json' };
        await fetch(`http://127.0.0.1:${proxy}/orders`, { method: 'POST', headers, body: '{"item":"tea"}' });
        space.write('session.har', (await space.run(['traces', 'export'])).stdout);
      }
      if (line.includes('--secrets')) {
        const headers = { Authorization: 'Bearer old-token-1234', 'Idempotency-Key': 'second' };
        const body = '{"item":"tea","password":"old-password"}';
        await fetch(`http://127.0.0.1:${proxy}/orders`, { method: 'POST', headers, body });
      }
      const id = line.includes('replay') && (await space.json(['traces', 'list'])).traces[0].id;
      const filled = line
        .replace(/\b(?:3000|8080)\b/g, (port) => (port === '3000' ? app : proxy))
        .replace(/(?:TRACE_)?ID\b/, id);
      return !NEEDS_A_PERSON.test(line) && filled;
    }
    const outputOf = await follow(page, space, { adapt, env: { API_TOKEN: 'Bearer new', SHOP_PASSWORD: 'new' } });
    expect(outputOf(/--secrets/)).toContain('201 -> 201');
    expect(existsSync(join(space.cwd, 'api.yaml'))).toBe(true);
  },

  async 'docs/lease.md'(page) {
    const outputOf = await follow(page, workspace());
    await eventually(() => expect(outputOf(/lease wait/)).toContain('yes'));
    await eventually(() => expect(outputOf(/lease watch/)).toContain('Refund the second order?'));
  },

  async 'docs/transcripts.md'(page) {
    const space = ownApp();
    const store = new HermesStore(space.temporary, '26');
    onTestFinished(() => store.database.close());
    store.session('chat');
    store.say('chat', 'user', 'Check the shop');
    const { id } = await experimentIn(space);
    const adapt = (line) => line.replaceAll('SESSION', 'chat').replace(' ID', ` ${id}`);
    const outputOf = await follow(page, space, { adapt, env: { HERMES_HOME: space.temporary } });
    await eventually(() => expect(outputOf(/--follow/)).toContain('Check the shop'));
  },

  async 'docs/hermes.md'(page) {
    const space = workspace();
    await follow(page, space, { env: { HERMES_HOME: space.temporary } });
    expect(existsSync(join(space.temporary, 'plugins/onceover/plugin.yaml'))).toBe(true);
  },

  async 'docs/dashboard.md'(page) {
    const space = workspace();
    const { output } = space.start(['dashboard', '--json']);
    await eventually(() => expect(output.stdout).toContain('token'));
    const { port, token } = JSON.parse(output.stdout);
    const adapt = (line) => line.replace(':4600', `:${port}`).replace('curl', "curl --noproxy '*'");
    expect((await follow(page, space, { adapt, env: { TOKEN: token } }))(/curl/)).toContain('"traces":[]');
  },
};

test.each(Object.keys(WALKS))('%s can be followed', (page) => WALKS[page](page), 240_000);

test('every page with commands is followed', () => {
  const withCommands = PAGES.filter((page) => linesOf(page).some((line) => line.startsWith('onceover ')));
  // Its commands need CrashLab's own files, so crashlab.sample-test.ts runs them.
  expect(withCommands.filter((page) => !WALKS[page])).toEqual(['docs/crashlab.md']);
});
