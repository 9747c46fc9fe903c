export type { BodyCopy } from './proxy/body.js';
export { decodeBody } from './proxy/decode-body.js';
export { headerValue, type HeaderList } from './proxy/headers.js';
export { isLoopback } from './proxy/loopback.js';
export { startProxy } from './proxy/start-proxy.js';
export type { Exchange, Passage, ProxyOptions, Reply, RunningProxy } from './proxy/types.js';
