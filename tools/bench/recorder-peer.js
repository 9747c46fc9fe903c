// Starts one of the Node proxies that the recorder is compared with: node recorder-peer.js NAME FOLDER PORT TARGET
import { Agent, createServer } from 'node:http';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';

const [name, folder, port, target] = process.argv.slice(2);
const peer = createRequire(resolve(folder, 'package.json'))(name);

if (name === 'mockttp') {
  // It reports each request that wrk leaves open as it ends.
  console.error = () => {};
  const server = peer.getLocal({ recordTraffic: true });
  await server.start(Number(port));
  await server.forAnyRequest().thenForwardTo(target);
} else {
  const proxy = peer.createProxyServer({ target, agent: new Agent({ keepAlive: true }) });
  proxy.on('error', (_, __, response) => response.destroy());
  createServer((request, response) => proxy.web(request, response)).listen(Number(port), '127.0.0.1');
}
