import type { ReplyLine } from '@onceover/operations';
import { CallError, type Transport } from './transport.js';

const GONE =
  'The dashboard has stopped. Start it again with "onceover dashboard", and open the address that it prints.';

async function* linesOf(response: Response): AsyncGenerator<ReplyLine> {
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (rest + chunk.value).split('\n');
    rest = lines.pop()!;
    for (const line of lines) yield JSON.parse(line) as ReplyLine;
  }
}

export const httpTransport = (token: () => string): Transport => ({
  async call(name, input, onProgress) {
    try {
      const response = await fetch(`/api/${name}`, {
        method: 'POST',
        headers: { authorization: `Bearer ${token()}`, accept: 'application/x-ndjson' },
        body: JSON.stringify(input),
      });
      for await (const line of linesOf(response)) {
        if ('error' in line) throw new CallError(line);
        if ('output' in line) return line.output as never;
        onProgress?.(line.progress);
      }
    } catch (error) {
      if (!(error instanceof TypeError)) throw error;
    }
    throw new CallError({ error: { code: 'unreachable', message: GONE } });
  },
});
