import type { OutputOf } from '@onceover/operations';
import { plain } from './style.js';

export const AGENT_RENDERERS = {
  'hermes.install': ({ folder, tools, portable }: OutputOf<'hermes.install'>): string =>
    `The plugin, with ${tools} tools, is in ${plain(folder)}.\n` +
    (portable
      ? 'Commit that folder, and give its repository to "hermes plugins install".'
      : 'Turn it on with "hermes plugins enable onceover", and start Hermes again.'),
  'hermes.relay': (): string => '',
  mcp: (): string => '',
  approve: (): string => 'Approved for one run, within five minutes. Tell the agent to call its tool again.',
};
