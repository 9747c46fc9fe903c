import { randomInt } from 'node:crypto';
import { connect, createServer, type Server } from 'node:net';

/** Below the range from which the system picks ports, so that no other socket takes one while an app starts. */
const FIRST_PORT = 22_000;
const PORT_COUNT = 10_000;

function accepts(host: string, port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(port, host);
    socket.once('error', () => resolve(false));
    socket.once('connect', () => {
      socket.destroy();
      resolve(true);
    });
  });
}

/** The loopback address on which something listens at this port, as a URL writes it. */
export async function listeningHost(port: number): Promise<string | undefined> {
  if (await accepts('127.0.0.1', port)) return '127.0.0.1';
  return (await accepts('::1', port)) ? '[::1]' : undefined;
}

function tryListen(port: number): Promise<Server | undefined> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy());
    server.once('error', () => resolve(undefined));
    server.listen(port, '127.0.0.1', () => resolve(server.unref()));
  });
}

interface Reservation {
  port: number;
  release(): void;
}

/** A free port that stays ours across a restart: every Onceover process holds a twin port as the lock on it. */
export async function reservePort(): Promise<Reservation> {
  for (let attempt = 0; attempt < 200; attempt++) {
    const port = FIRST_PORT + randomInt(PORT_COUNT);
    const lock = await tryListen(port - PORT_COUNT);
    const probe = lock && (await tryListen(port));
    if (probe) {
      await new Promise((resolve) => probe.close(resolve));
      return { port, release: () => lock.close() };
    }
    lock?.close();
  }
  throw new Error(`No free port between ${FIRST_PORT} and ${FIRST_PORT + PORT_COUNT}.`);
}
