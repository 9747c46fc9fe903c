import type {} from 'vitest';
import type { TestProject } from 'vitest/node';
import { startServers, type ServerUrls } from './servers.js';

declare module 'vitest' {
  interface ProvidedContext {
    servers: ServerUrls;
  }
}

export default async function provideServers(project: TestProject): Promise<() => Promise<void>> {
  const { urls, stop } = await startServers();
  project.provide('servers', urls);
  return stop;
}
