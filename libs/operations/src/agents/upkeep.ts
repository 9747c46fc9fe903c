import { messageOf } from '@onceover/contract';
import type { Speaker } from './speaker.js';
import type { Call, Toolbox } from './toolbox.js';

/** What this process does between calls. The plugin holds a copy, and hands it to the next process. */
export interface Duties {
  /** The input of each proxy, with the port that it got. */
  proxies: { port: number }[];
  speaks: boolean;
}

export function dutiesOf(toolbox: Toolbox, speaker: Speaker): Duties | null {
  const proxies = [...toolbox.proxies.values()];
  return proxies.length > 0 || speaker.takesPart ? { proxies, speaks: speaker.takesPart } : null;
}

/** Takes up the duties of a process that died, and says how that went. */
export async function resume(duties: Duties, toolbox: Toolbox, speaker: Speaker, call: Call): Promise<string> {
  const proxies = duties.proxies.map(async (proxy) => {
    const { error } = await toolbox.call('onceover_proxy_start', proxy, call);
    return error
      ? `The proxy on port ${proxy.port} is gone: ${error.message}`
      : `The proxy on port ${proxy.port} is back, and may have missed requests.`;
  });
  const lease = duties.speaks ? [speaker.join(toolbox, call).catch(messageOf)] : [];
  return ["Onceover's Node process ended, and was started again.", ...(await Promise.all([...proxies, ...lease]))].join(
    ' ',
  );
}
