import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify, stripVTControlCharacters } from 'node:util';
import { expect, onTestFailed, onTestFinished, vi } from 'vitest';
import { install } from './host.js';

const HERMES = process.env.HERMES_COMMAND;
if (!HERMES) throw new Error('Set HERMES_COMMAND to the hermes program.');
const TERMINAL = fileURLToPath(new URL('terminal.py', import.meta.url));

export const patiently = (check) => vi.waitFor(check, { timeout: 150_000, interval: 100 });

/** A model that plays `script`: a generator that yields a text or [tool, arguments], and is given Hermes's next message. */
async function scriptedModel(script, beforeStep) {
  let calls = 0;
  script.next();
  const server = createServer(async (request, response) => {
    if (!request.url.endsWith('/chat/completions')) return response.writeHead(404).end();
    const { messages, tools, stream } = await json(request);
    if (tools) await beforeStep();
    const step = (tools && script.next(messages.at(-1).content).value) ?? 'Nothing more.';
    const message = { role: 'assistant', content: typeof step === 'string' ? step : null };
    if (Array.isArray(step)) {
      const isOffered = tools.some((tool) => tool.function.name === step[0]);
      const [name, args] = isOffered ? step : ['tool_call', { name: step[0], arguments: step[1] }];
      const call = { name, arguments: JSON.stringify(args) };
      message.tool_calls = [{ index: 0, id: `call_${++calls}`, type: 'function', function: call }];
    }
    const choice = {
      index: 0,
      [stream ? 'delta' : 'message']: message,
      finish_reason: message.tool_calls ? 'tool_calls' : 'stop',
    };
    const body = JSON.stringify({ id: 'reply', model: 'scripted', choices: [choice] });
    response.setHeader('content-type', stream ? 'text/event-stream' : 'application/json');
    response.end(stream ? `data: ${body}\n\ndata: [DONE]\n\n` : body);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

/** A Hermes home with the plugin installed and enabled, whose model plays `script`. */
export async function realHermes(space, script, name = 'hermes', { settings = {}, plugins = [] } = {}) {
  const { hermesHome } = await install(space, name);
  let screen = '';
  // A last repaint of an answered prompt must not pass for the next one.
  const origin = await scriptedModel(script, () => sleep(300).then(() => (screen = '')));
  const config = {
    model: {
      provider: 'custom',
      default: 'scripted',
      base_url: `${origin}/v1`,
      api_key: 'none',
      context_length: 200_000,
    },
    model_catalog: { enabled: false },
    security: { tirith_enabled: false, allow_lazy_installs: false },
    auxiliary: { title_generation: { enabled: false } },
    lsp: { enabled: false },
    approvals: { mode: 'manual' },
    plugins: {
      enabled: ['onceover', ...plugins],
      entries: { onceover: { settings: { home: space.home, instance_name: name, ...settings } } },
    },
  };
  writeFileSync(join(hermesHome, 'config.yaml'), JSON.stringify(config));
  // Hermes looks for updates and model data. The scripted model, as its proxy, turns those away.
  const proxies = { http_proxy: origin, https_proxy: origin, no_proxy: '127.0.0.1,localhost' };
  const options = {
    cwd: space.cwd,
    env: {
      PATH: process.env.PATH,
      HOME: hermesHome,
      HERMES_HOME: hermesHome,
      TERM: 'xterm',
      LANG: 'C.UTF-8',
      ...proxies,
    },
  };

  async function chat() {
    const terminal = spawn('python3', [TERMINAL, HERMES, 'chat'], { ...options, stdio: ['pipe', 'pipe', 'inherit'] });
    const ended = once(terminal, 'close');
    terminal.stdout.setEncoding('utf8').on('data', (text) => (screen += text));
    const kill = () => (terminal.stdin.end(), ended);
    onTestFinished(kill);
    onTestFailed(() => console.error(stripVTControlCharacters(screen).slice(-3000)));
    const see = (pattern) => patiently(() => expect(stripVTControlCharacters(screen)).toMatch(pattern));
    async function type(text) {
      screen = '';
      terminal.stdin.write(text);
      // Hermes takes an Enter that comes with the text for part of a paste.
      await sleep(700);
      terminal.stdin.write('\r');
    }
    const press = (key) => ((screen = ''), terminal.stdin.write(key));
    await see(/❯/);
    return { see, type, press, kill };
  }
  return { hermesHome, chat, run: (...args) => promisify(execFile)(HERMES, args, options) };
}
