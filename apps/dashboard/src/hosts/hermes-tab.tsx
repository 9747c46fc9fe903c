import type { Reply } from '@onceover/operations';
import { useSyncExternalStore, type ReactNode } from 'react';
import { App } from '../app.js';
import { Frame, type Theme } from '../frame.js';
import { transportOver } from '../transport.js';
import { unreachable } from './plugin-api.js';

declare const __HERMES_PLUGIN_SDK__: { fetchJSON(url: string, init: RequestInit): Promise<Reply> };
declare const __HERMES_PLUGINS__: { register(name: string, Component: () => ReactNode): void };

const transport = transportOver({
  startsApps: true,
  unreachable,
  send: (name, input) =>
    __HERMES_PLUGIN_SDK__.fetchJSON(`/api/plugins/onceover/tab/${name}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(input),
    }),
});

/** Hermes's themes say neither light nor dark. They set their background, as hex, on the root element. */
function hermesTheme(): Theme {
  const background = getComputedStyle(document.documentElement).getPropertyValue('--background-base').trim();
  const channels = /^#(\w\w?)(\w\w?)(\w\w?)$/.exec(background)?.slice(1);
  if (!channels) return 'system';
  const [red = 0, green = 0, blue = 0] = channels.map((hex) => parseInt(hex.padEnd(2, hex), 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue < 128 ? 'dark' : 'light';
}

function onThemeChange(changed: () => void): () => void {
  const observer = new MutationObserver(changed);
  observer.observe(document.documentElement, { attributes: true });
  return () => observer.disconnect();
}

const Tab = (): ReactNode => (
  <Frame transport={transport} theme={useSyncExternalStore(onThemeChange, hermesTheme)} fit="tab">
    <App isGuest />
  </Frame>
);

__HERMES_PLUGINS__.register('onceover', Tab);
