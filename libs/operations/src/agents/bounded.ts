const LONGEST_RESULT = 32_000;
const DEEPEST = 40;
/** A scenario's raw material. Its findings say what matters, and a person's report has the rest. */
const SCENARIO_BULK = ['timeline', 'screenshots', 'readings', 'rerun'];

function trimmed(value: unknown, items: number, depth = 0): unknown {
  const chars = items * 40;
  if (typeof value === 'string') return value.length > chars ? `${value.slice(0, chars)}…` : value;
  if (typeof value !== 'object' || value === null) return value;
  if (depth > Math.min(DEEPEST, items)) return '…';
  if (Array.isArray(value)) return value.slice(0, items).map((item) => trimmed(item, items, depth + 1));
  const isScenario = 'fault' in value && 'timeline' in value;
  const kept = Object.entries(value).filter(([key]) => !(isScenario && SCENARIO_BULK.includes(key)));
  return Object.fromEntries(
    kept.slice(0, items * 4).map(([key, item]) => [trimmed(key, items), trimmed(item, items, depth + 1)]),
  );
}

/** Shortens long lists and texts until the whole fits. It stays valid JSON, and says whether anything was cut. */
export function bounded(value: unknown, longest = LONGEST_RESULT): { data: unknown; cut?: true } {
  const fits = (data: unknown): boolean => JSON.stringify(data ?? null).length <= longest;
  const whole = trimmed(value, Infinity);
  if (fits(whole)) return { data: whole };
  for (let items = 256; items >= 1; items /= 2) {
    const data = trimmed(value, items);
    if (fits(data)) return { data, cut: true };
  }
  return { data: null, cut: true };
}
