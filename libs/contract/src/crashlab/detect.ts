import { isMapping } from '../case/fields.js';

export type CrashLabKind = 'case' | 'contention' | 'bundle';

/** Which of CrashLab's files this is. None of these marks is valid in a case of ours. */
export function crashLabKind(value: unknown): CrashLabKind | undefined {
  if (!isMapping(value)) return undefined;
  if (typeof value.format === 'string' && value.format.startsWith('crashlab-regression.')) return 'bundle';
  if (isMapping(value.fault) && value.fault.mode === 'concurrent_requests') return 'contention';
  const hasActions = Array.isArray(value.journey) && value.journey.some((step) => isMapping(step) && 'action' in step);
  return hasActions ? 'case' : undefined;
}
