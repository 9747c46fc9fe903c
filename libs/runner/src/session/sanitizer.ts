import { cellText, headerOf } from '@onceover/contract';
import type { Cell, Delta, Exchange, Pass, Probes, Row } from '@onceover/contract';
import { isSecretName, type Redactor } from '@onceover/redact';
import type { Site } from '../app/site.js';

const MAX_SCREEN = 20_000;
const MAX_MESSAGE = 400;

const SETTING_NAME = /^(\w+_)?(key|name|setting|option)$/i;
const SETTING_VALUE = /^(\w+_)?(value|val|data|content)$/i;
/** A number under a name such as `token` is more often a balance, whose changes must be seen. */
const SECRET_NUMBER = /otp|pin|code|cv[vc]|pass|secret|card/i;

/**
 * Turns what one session saw into evidence: placeholders stand where its own port, folder and intents were, so that
 * sessions compare, and secrets are masked, so that it can be stored.
 */
export class Sanitizer {
  readonly #intents: string[] = [];
  readonly #studied = new WeakSet<Exchange>();
  #deltas = new WeakMap<Delta, Delta>();
  /** The requests so far. A password in one of them may be stored under any name. */
  traffic: () => Exchange[] = () => [];

  constructor(
    readonly site: Site,
    readonly redactor: Redactor,
  ) {}

  addIntent(intent: string): void {
    this.#intents.push(intent);
  }

  #plain(text: string): string {
    const { data, port, values } = this.site;
    for (const secret of values.secrets) this.redactor.learn(secret);
    values.secrets.clear();
    const general = text
      .replaceAll(data, '{data}')
      .replace(/(?<=[\w\]]:)\d+/g, (digits) => (digits === `${port}` ? '{port}' : digits));
    return this.#intents.reduce((result, intent) => result.replaceAll(intent, '{intent}'), general);
  }

  text(text: string): string {
    this.studyTraffic();
    return this.redactor.text(this.#plain(text));
  }

  /** One short line. It is cut only once it is masked, so that no half of a secret is left unrecognised. */
  message(text: string): string {
    const line = this.redactor.body(this.text(text)).replace(/\s+/g, ' ').trim();
    return line.length > MAX_MESSAGE ? `${line.slice(0, MAX_MESSAGE)}…` : line.replace(/(?<![.!?])$/, '.');
  }

  screen(text: string): string {
    return this.text(text).slice(0, MAX_SCREEN);
  }

  get log(): string[] {
    return this.text(this.site.log.lines.join('\n')).split('\n').filter(Boolean);
  }

  #row = (row: Row): Row => {
    const cells = Object.entries(row);
    // In a table of settings, a row names its own value.
    const [setting] = cells.flatMap(([column, cell]) =>
      SETTING_NAME.test(column) && typeof cell === 'string' && /^[\w.:-]+$/.test(cell) ? [cell] : [],
    );
    const masked = (column: string, cell: Cell): Cell => {
      const name = setting && SETTING_VALUE.test(column) && isSecretName(setting) ? setting : column;
      if (typeof cell === 'string') return this.redactor.field(name, this.#plain(cell));
      const text = cellText(cell);
      return /^\d{3,}$/.test(text) && isSecretName(name) && SECRET_NUMBER.test(name)
        ? this.redactor.field(name, text)
        : cell;
    };
    return Object.fromEntries(cells.map(([column, cell]) => [column, masked(column, cell)]));
  };

  #delta(delta: Delta): Delta {
    return delta.map(({ added, removed, changed, ...table }) => ({
      ...table,
      added: added.map(this.#row),
      removed: removed.map(this.#row),
      changed: changed.map(({ before, after }) => ({ before: this.#row(before), after: this.#row(after) })),
    }));
  }

  /** Teaches the redactor the secrets in each request that has ended. */
  studyTraffic(): void {
    for (const exchange of this.traffic().filter((one) => one.fate !== 'pending' && !this.#studied.has(one))) {
      this.#studied.add(exchange);
      this.exchange(exchange);
      this.#deltas = new WeakMap();
    }
  }

  delta(delta: Delta): Delta {
    this.studyTraffic();
    if (!this.#deltas.has(delta)) {
      // The first pass teaches the redactor this delta's secrets, and the second finds them under other names.
      this.#delta(delta);
      this.#deltas.set(delta, this.#delta(delta));
    }
    return this.#deltas.get(delta)!;
  }

  #message<Message extends Pick<Exchange, 'headers' | 'body'>>(message: Message): Message {
    const headers = this.redactor.headers(message.headers.map(([name, value]) => [name, this.#plain(value)]));
    const body = this.redactor.body(this.#plain(message.body), headerOf(message.headers, 'content-type'));
    return { ...message, headers, body };
  }

  /** A request as the clean runs' routes know it. */
  address({ method, url, step }: Exchange): Pick<Exchange, 'method' | 'url' | 'step'> {
    return { method, step, url: this.redactor.url(this.#plain(url)) };
  }

  exchange = (exchange: Exchange): Exchange => ({
    ...this.#message(exchange),
    ...this.address(exchange),
    ...(exchange.reply && { reply: this.#message(exchange.reply) }),
  });

  rows(rows: Row[]): Row[] {
    this.studyTraffic();
    return rows.map(this.#row);
  }

  #probes({ rows, sql }: Probes): Probes {
    return { rows: rows.map((all) => this.rows(all)), sql: sql.map((all) => this.rows(all)) };
  }

  pass(pass: Pass): Pass {
    const delta = this.delta(pass.delta);
    return {
      exchanges: pass.exchanges.map(this.exchange),
      checkpoints: pass.checkpoints.map((c) => ({ ...c, before: this.delta(c.before), after: this.delta(c.after) })),
      delta,
      late: pass.late,
      stopped: pass.stopped && { ...pass.stopped, message: this.message(pass.stopped.message) },
      screen: pass.screen === undefined ? undefined : this.screen(pass.screen),
      readings: Object.fromEntries(
        Object.entries(pass.readings).map(([k, text]) => [k, this.redactor.field(k, this.screen(text))]),
      ),
      baselineProbes: this.#probes(pass.baselineProbes),
      probes: this.#probes(pass.probes),
    };
  }
}
