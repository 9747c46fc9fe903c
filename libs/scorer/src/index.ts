export { DEFECTS, type Defect } from './defects.js';
export { judge, RULES_VERSION, whyUntestable } from './judge.js';
export { learn, mayLandLate, type Profile } from './learn/profile.js';
export { findWrites, labelOf } from './learn/writes.js';
export { judgeScenario } from './scenario.js';
export { lacksEffect } from './state/compare.js';
