export { Contract, type AuditOptions, type Route } from './contract.js';
export { samplesOf, statusesOf } from './endpoint.js';
export { FINDING_KINDS, isDrift, type Finding, type FindingKind } from './finding.js';
export { looksLikeId } from './identifiers.js';
export { usualLatency } from './latency.js';
export { toOpenApi } from './openapi.js';
export { contentOf, isJsonType, isObject, mediaTypeOf, type Content, type Sample } from './sample.js';
export { specAuditor } from './spec-auditor.js';
