import type { BigIntStats } from 'node:fs';

const CLOCK_TICK_MS = 20;
const COARSE_CLOCK_TICK_MS = 2000;

export const stampOf = ({ dev, ino, size, mtimeNs }: BigIntStats): string => [dev, ino, size, mtimeNs].join();

/** The last write is so recent that another could get the same timestamp. Git calls such a file racy. */
export const isRacy = ({ mtimeNs, mtimeMs }: BigIntStats, now: number): boolean =>
  now - Number(mtimeMs) <= (mtimeNs % 1_000_000_000n === 0n ? COARSE_CLOCK_TICK_MS : CLOCK_TICK_MS);
