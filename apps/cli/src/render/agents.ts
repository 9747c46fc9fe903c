import type { Renderers } from './renderers.js';
import { plain } from './style.js';

export const AGENT_RENDERERS: Renderers = {
  'hermes.install': ({ folder, tools, portable }) =>
    `The plugin, with ${tools} tools, is in ${plain(folder)}.\n` +
    (portable
      ? 'Commit that folder, and give its repository to "hermes plugins install".'
      : 'Turn it on with "hermes plugins enable onceover", and start Hermes again.'),
  approve: () => 'Approved for one run, within five minutes. Tell the agent to call its tool again.',
};
