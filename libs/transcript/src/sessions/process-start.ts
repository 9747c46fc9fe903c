import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';

const TICKS_PER_SECOND = 100;
/** In /proc/PID/stat, counted from the field after the name. */
const START_FIELD = 19;

/** When a live process started, in seconds since the epoch. Undefined if it is dead, or if that cannot be told. */
export async function processStart(pid: number): Promise<number | undefined> {
  const read = process.platform === 'linux' ? fromProc : fromPs;
  return (await read(pid).catch(() => undefined)) || undefined;
}

async function fromProc(pid: number): Promise<number | undefined> {
  const stat = await readFile(`/proc/${pid}/stat`, 'utf8');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (fields[0] === 'Z') return undefined;
  const booted = /^btime (\d+)/m.exec(await readFile('/proc/stat', 'utf8'))?.[1];
  return Number(booted) + Number(fields[START_FIELD]) / TICKS_PER_SECOND;
}

async function fromPs(pid: number): Promise<number | undefined> {
  const env = { PATH: process.env.PATH, LC_ALL: 'C', TZ: 'UTC' };
  const { stdout } = await promisify(execFile)('ps', ['-o', 'lstart=', '-p', String(pid)], { env });
  return Date.parse(`${stdout.trim()} UTC`) / 1000;
}
