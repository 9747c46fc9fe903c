import type { Context, Operation } from '../operation.js';
import { DECLARED, type Input, type Output, type RecorderName } from './declarations.js';

type Handler<Name extends RecorderName> = (input: Input<Name>, context: Context) => Promise<Output<Name>>;

const HANDLERS: { [Name in RecorderName]: () => Promise<Handler<Name>> } = {
  init: async () => (await import('./cases/init.js')).handle,
  record: async () => (await import('./cases/record.js')).handle,
  'proxy.start': async () => (await import('./proxy.js')).start,
  'proxy.stop': async () => (await import('./proxy.js')).stop,
  'proxy.status': async () => (await import('./proxy.js')).status,
  'proxy.clear': async () => (await import('./proxy.js')).clear,
  'proxy.settings': async () => (await import('./proxy.js')).settings,
  'traces.list': async () => (await import('./traces.js')).list,
  'traces.show': async () => (await import('./traces.js')).show,
  'traces.curl': async () => (await import('./traces.js')).curl,
  'traces.export': async () => (await import('./traces.js')).exportHar,
  'traces.import': async () => (await import('./traces.js')).importHar,
  drift: async () => (await import('./drift.js')).summary,
  'drift.accept': async () => (await import('./drift.js')).accept,
  'drift.route': async () => (await import('./drift.js')).declareRoute,
  'drift.openapi': async () => (await import('./drift.js')).openapi,
  'drift.check': async () => (await import('./drift.js')).check,
  'chaos.add': async () => (await import('./chaos.js')).add,
  'chaos.list': async () => (await import('./chaos.js')).list,
  'chaos.remove': async () => (await import('./chaos.js')).remove,
  'chaos.clear': async () => (await import('./chaos.js')).remove,
  replay: async () => (await import('./replay.js')).handle,
  'demo.recorder': async () => (await import('./demo.js')).handle,
};

export const RECORDER = Object.fromEntries(
  Object.entries(DECLARED).map(([name, declared]) => [
    name,
    { ...declared, load: async () => ({ handle: await HANDLERS[name as RecorderName]() }) },
  ]),
) as { [Name in RecorderName]: Operation<(typeof DECLARED)[Name]['input'], (typeof DECLARED)[Name]['output']> };
