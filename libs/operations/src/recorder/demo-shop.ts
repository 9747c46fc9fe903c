import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

export interface DemoShop {
  url: string;
  repair(): void;
  close(): void;
}

/** A checkout service with two bugs: a free order divides by zero, and order 102 is in an old format. */
export async function startDemoShop(): Promise<DemoShop> {
  let isRepaired = false;

  async function answer(request: IncomingMessage): Promise<object> {
    if (request.url === '/api/v1/orders/102') return { id: 102, status: 'paid', total_cents: '4200' };
    if (request.url === '/api/v1/orders/101') return { id: 101, status: 'paid', total_cents: 4200, currency: 'USD' };
    if (request.url !== '/api/v1/checkout') return { received: true };
    const order = (await json(request)) as { subtotal_cents: number; discount_cents: number };
    const due = BigInt(order.subtotal_cents - order.discount_cents);
    const saved = isRepaired && due === 0n ? 0n : (100n * BigInt(order.discount_cents)) / due;
    return { status: 'confirmed', total_cents: Number(due), saved_per_100: Number(saved) };
  }

  const server = createServer(async (request, response) => {
    const body = await answer(request).catch(({ message }: Error) => ((response.statusCode = 500), { error: message }));
    response.setHeader('Content-Type', 'application/json').end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    repair: () => void (isRepaired = true),
    close: () => server.close().closeAllConnections(),
  };
}
