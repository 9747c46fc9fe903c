import { once } from 'node:events';
import type { AddressInfo, Socket } from 'node:net';
import { buffer } from 'node:stream/consumers';
import PostalMime from 'postal-mime';
import { SMTPServer } from 'smtp-server';
import { MAX_MESSAGE_BYTES, type Receiver, type RunningSink } from './sink.js';

export async function startMailSink(receive: Receiver): Promise<RunningSink> {
  const sockets = new Map<number | undefined, Socket>();
  const smtp = new SMTPServer({
    authOptional: true,
    allowInsecureAuth: true,
    disabledCommands: ['STARTTLS'],
    disableReverseLookup: true,
    size: MAX_MESSAGE_BYTES,
    onAuth: (_, __, done) => done(null, { user: 'anyone' }),
    onData(stream, { envelope, remotePort }, done) {
      const answer = async (): Promise<void> => {
        const { subject = '', text, html, messageId = null } = await PostalMime.parse(await buffer(stream));
        const to = envelope.rcptTo.map(({ address }) => address).join(', ');
        const does = receive({ to, subject, body: (text ?? html ?? '').trim(), message_id: messageId });
        if (does === 'accept') done();
        if (does === 'refuse') done(Object.assign(new Error('Try again later'), { responseCode: 451 }));
        if (does === 'cut') sockets.get(remotePort)?.destroy();
      };
      answer().catch(done);
    },
  });
  // The app is killed in the middle of conversations.
  smtp.on('error', () => {});
  const server = smtp.listen(0, '127.0.0.1').on('connection', (socket) => sockets.set(socket.remotePort, socket));
  await once(server, 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    close() {
      server.close();
      for (const socket of sockets.values()) socket.destroy();
    },
  };
}
