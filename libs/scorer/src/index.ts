export { DEFECTS, type Defect } from './defects.js';
export { judge, RULES_VERSION, whyUntestable } from './judge.js';
export { learn, mayLandLate, type Profile } from './learn/profile.js';
export { findWrites, labelOf } from './learn/writes.js';
export { identify, judgeScenario } from './scenario.js';
export { storedText, workOf } from './learn/work.js';
export { lackingTables } from './state/compare.js';
export * from './experiment-state.js';
