import { connect } from 'node:net';
import { createInterface } from 'node:readline';

const TIMEOUT_MS = 5000;

/** Resolves once the receiver has acknowledged the message. */
export type Send = (id: string, text: string) => Promise<void>;

export const sendWebhook: Send = async (id, text) => {
  const reply = await fetch(process.env.WEBHOOK_URL!, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json', 'Idempotency-Key': id },
    body: JSON.stringify({ text }),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  await reply.arrayBuffer();
  if (!reply.ok) throw new Error(`The webhook answered ${reply.status}.`);
};

export const sendMail: Send = async (id, text) => {
  const body = text.replace(/\r?\n/g, '\r\n').replace(/^\./gm, '..');
  const commands = [
    'HELO localhost',
    'MAIL FROM:<notes@example.com>',
    'RCPT TO:<ada@example.com>',
    'DATA',
    `From: notes@example.com\r\nTo: ada@example.com\r\nSubject: New note\r\nMessage-ID: <${id}@example.com>\r\n\r\n${body}\r\n.`,
  ];
  const socket = connect(Number(process.env.SMTP_PORT), '127.0.0.1');
  socket.setTimeout(TIMEOUT_MS, () => socket.destroy(new Error('The mail server is silent.')));
  await new Promise<void>((resolve, reject) => {
    socket.on('close', () => reject(new Error('The mail server hung up.')));
    createInterface(socket)
      .on('error', reject)
      .on('line', (line) => {
        if (line[3] === '-' || !socket.writable) return;
        if (!/^[23]/.test(line)) return void socket.destroy(new Error(`The mail server answered ${line}`));
        if (commands.length > 0) return void socket.write(`${commands.shift()}\r\n`);
        socket.end('QUIT\r\n');
        resolve();
      });
  });
};
