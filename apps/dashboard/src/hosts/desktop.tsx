import { host as desktop } from '@hermes/plugin-sdk';
import type { Reply } from '@onceover/operations';
import type { ComponentProps, ReactNode } from 'react';
import { App, VIEWS } from '../app.js';
import { Frame } from '../frame.js';
import { keepRoutesUnder, link } from '../route.js';
import { transportOver, type Transport } from '../transport.js';
import { StatusChip, TraceCard, TrafficPane } from './desktop-parts.js';
import { unreachable } from './plugin-api.js';

const PATH = '/onceover';
/** A replay waits for the service. Desktop's own limit is 15 seconds. */
const PATIENCE_MS = 120_000;

interface Contribution {
  id: string;
  area: string;
  title?: string;
  render?(): ReactNode;
  data?: object;
}

interface PluginContext {
  registerMany(contributions: Contribution[]): void;
  rest(path: string, options: { method: 'POST'; body: object; timeoutMs: number }): Promise<Reply>;
}

const command = (id: string, label: string, run: () => void): Contribution => ({
  id,
  area: 'palette',
  data: { id: `onceover.${id}`, label: `Onceover: ${label}`, keywords: ['onceover', id], run },
});

const clearChaos = (transport: Transport): Promise<void> =>
  transport.call('chaos.clear', {}).then(
    ({ removed }) => desktop.notify({ kind: 'info', message: `Chaos rules removed: ${removed}.` }),
    ({ message }: Error) => desktop.notify({ kind: 'error', message }),
  );

function register(context: PluginContext): void {
  keepRoutesUnder(PATH);
  const transport = transportOver({
    startsApps: false,
    unreachable,
    send: (name, body) => context.rest(`/desktop/${name}`, { method: 'POST', body, timeoutMs: PATIENCE_MS }),
  });
  const framed = (fit: ComponentProps<typeof Frame>['fit'], children: ReactNode): ReactNode => (
    <Frame transport={transport} theme="inherit" fit={fit}>
      {children}
    </Frame>
  );
  context.registerMany([
    {
      id: 'page',
      area: 'routes',
      title: 'Onceover',
      data: { path: PATH },
      render: () => framed('fill', <App isGuest />),
    },
    { id: 'nav', area: 'sidebar.nav', data: { path: PATH, label: 'Onceover', codicon: 'beaker' } },
    {
      id: 'pane',
      area: 'panes',
      title: 'Onceover traffic',
      data: { placement: 'right', width: '340px' },
      render: () => framed('fill', <TrafficPane />),
    },
    { id: 'chip', area: 'statusBar.right', render: () => framed('chip', <StatusChip />) },
    ...VIEWS.map(({ name, title }) => command(name, `Open ${title}`, () => desktop.navigate(link(name).slice(1)))),
    command('chaos', 'Remove all chaos rules', () => void clearChaos(transport)),
    {
      id: 'trace',
      area: 'transcript.directives',
      data: {
        name: 'onceover-trace',
        render: ({ attrs }: { attrs: Record<string, string> }) => framed('card', <TraceCard id={attrs.id} />),
      },
    },
  ]);
}

export default { id: 'onceover', name: 'Onceover', defaultEnabled: false, register };
