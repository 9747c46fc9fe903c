import { createHash, randomBytes } from 'node:crypto';

export const SCRATCH_PREFIX = 'onceover_';

const sealed = (id: string): string =>
  `${SCRATCH_PREFIX}${id}_${createHash('sha256').update(`scratch database 1 ${id}`).digest('hex').slice(0, 8)}`;

/** The name ends in a checksum of itself, so nobody gives it to a database by chance. */
export const newScratchName = (): string => sealed(randomBytes(8).toString('hex'));

export const isScratchName = (name: string): boolean => name === sealed(name.split('_')[1] ?? '');
