import { userInfo } from 'node:os';
import type { AnswerInput, ContextInput, PageInput, QuestionRef, ReportInput, WithdrawalInput } from '@onceover/lease';
import type { Outcome, Receipt, ReportReceipt, Status, TaskContext, Token } from '@onceover/lease';
import type { Context } from '../operation.js';
import type { Audit } from './declarations.js';
import { withRole, type Place } from './with-role.js';

const milliseconds = (seconds: number): number => Math.round(seconds * 1000);

function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under an id that has no account.
    return `uid ${process.getuid?.()}`;
  }
}

export const run = (
  { name, ttl, ...place }: Place & { name: string; ttl: number },
  shell: Context,
): Promise<undefined> =>
  withRole(place, shell, async (role) => {
    await role.speak({ name, ttlMs: milliseconds(ttl), signal: shell.signal, onEvent: shell.emit });
    return undefined;
  });

export const report = (
  { db, role, option, ...input }: Place & Omit<ReportInput, 'options'> & { option?: string[] },
  shell: Context,
): Promise<ReportReceipt> => withRole({ db, role }, shell, (opened) => opened.report({ ...input, options: option }));

export const answer = (
  { db, role, operator, ...input }: Place & Omit<AnswerInput, 'operator'> & { operator?: string },
  shell: Context,
): Promise<Receipt> =>
  withRole({ db, role }, shell, (opened) => opened.answer({ ...input, operator: operator ?? userName() }));

export const withdraw = ({ db, role, ...input }: Place & WithdrawalInput, shell: Context): Promise<Receipt> =>
  withRole({ db, role }, shell, (opened) => opened.withdraw(input));

export const wait = (
  { question, source, timeout, ...place }: Place & QuestionRef & { timeout: number },
  shell: Context,
): Promise<Outcome> =>
  withRole(place, shell, (role) =>
    role.waitForAnswer({ question, source }, { timeoutMs: milliseconds(timeout), signal: shell.signal }),
  );

export const handover = ({ to, ...place }: Place & { to: string }, shell: Context): Promise<Token> =>
  withRole(place, shell, (role) => role.handOver(to));

export const status = (place: Place, shell: Context): Promise<Status> =>
  withRole(place, shell, (role) => role.status());

export const context = ({ task, limit, ...place }: Place & ContextInput, shell: Context): Promise<TaskContext> =>
  withRole(place, shell, (role) => role.context({ task, limit }));

export const watch = (
  { db, role, ...input }: Place & { after?: number; reader?: string; once: boolean },
  shell: Context,
): Promise<undefined> =>
  withRole({ db, role }, shell, async (opened) => {
    const onError = ({ message }: Error): void => shell.emit({ event: 'error', message });
    for await (const publication of opened.watch({ ...input, signal: shell.signal, onError }))
      shell.emit({ event: 'publication', ...publication });
    return undefined;
  });

export const audit = ({ after, limit, ...place }: Place & PageInput, shell: Context): Promise<Audit> =>
  withRole(place, shell, async (role) => ({
    entries: await role.audit({ after, limit }),
    tamperedAt: (await role.findTampering()) ?? null,
  }));
