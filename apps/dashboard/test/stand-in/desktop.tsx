// Hermes Desktop's loader and surfaces. It throws wherever Desktop would refuse, ignore or misroute something.
import * as React from 'react';
import { createRoot } from 'react-dom/client';
import * as jsxRuntime from 'react/jsx-runtime';
import { fetchJSON } from './fetch-json.js';

function demand(holds, rule) {
  if (!holds) throw new Error(`Desktop: ${rule}`);
}
const only = (members) =>
  new Proxy(members, { get: (_, name) => members[name] ?? demand(false, `no ${String(name)}`) });
const isText = (...values) => values.every((value) => typeof value === 'string' && value !== '');
const isPath = (path) => /^\/[\w-]+$/.test(path);

const host = only({
  navigate: (path) => (location.hash = path.startsWith('#') ? path : `#${path}`),
  notify: ({ kind, message }) => (document.getElementById('own').textContent = `${kind}: ${message}`),
});
const LENT = (window.lent = { '@hermes/plugin-sdk': { host }, react: React, 'react/jsx-runtime': jsxRuntime });
const moduleUrl = (source) => URL.createObjectURL(new Blob([source], { type: 'text/javascript' }));

/** Like Desktop, this takes anything that reads like an import for one, even within a string. */
async function load() {
  const source = await (await fetch('/plugin.js')).text();
  demand(!/\beval\(|new Function|\.prototype\.\w+ *=[^=]|<script|document\.(query|getElement)/.test(source), 'lint');
  const linked = source.replace(/(from\s*|import\s*\(\s*|import\s+)(['"])([^'"]+)\2/g, (_, before, quote, name) => {
    demand(name in LENT, `unsupported import ${name}`);
    const names = Object.keys(LENT[name]).filter((one) => one !== 'default');
    return `${before}"${moduleUrl(`export const { ${names} } = lent[${quote}${name}${quote}];`)}"`;
  });
  return (await import(moduleUrl(linked))).default;
}

const AREAS = {
  routes: ({ data, render }) => isPath(data.path) && render,
  'sidebar.nav': ({ data }) => isPath(data.path) && isText(data.label, data.codicon),
  panes: ({ title, data, render }) => title && /^(main|left|right|top|bottom)$/.test(data.placement) && render,
  'statusBar.right': ({ render }) => render,
  palette: ({ data }) => isText(data.id, data.label, ...data.keywords) && data.run,
  'transcript.directives': ({ data }) => /^[a-z][a-z0-9-]{0,63}$/.test(data.name) && data.render,
};
const registered = new Map();
const plugin = await load();
demand(plugin.id === 'onceover', "the id must be the folder's name");
plugin.register(
  only({
    registerMany(contributions) {
      for (const one of contributions) {
        demand(AREAS[one.area]?.(one) && !registered.has(one.id), `bad contribution ${one.id}`);
        registered.set(one.id, one);
      }
    },
    rest(path, { method, body }) {
      demand(path.startsWith('/') && !path.includes('..'), 'a path must stay within the plugin');
      const init = { method, headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
      return fetchJSON(`/api/plugins/${plugin.id}${path}`, init);
    },
  }),
);
const within = (area) => [...registered.values()].filter((one) => one.area === area);
const onHashChange = (changed) => (addEventListener('hashchange', changed), () => {});

function Desktop() {
  const [path] = React.useSyncExternalStore(onHashChange, () => location.hash.slice(1) || '/').split('?');
  const [said, say] = React.useState('');
  const page = within('routes').find(({ data }) => data.path === path);
  demand(page || path === '/', `${path} is the route of a chat`);
  const [, name, id] = /^::([\w-]+)\{id="([^"]*)"\}$/.exec(said) ?? [];
  const card = within('transcript.directives').find(({ data }) => data.name === name);
  const [pane] = within('panes');
  return (
    <div className="shell">
      <nav aria-label="Hermes">
        {within('sidebar.nav').map(({ data }) => (
          <button key={data.path} onClick={() => host.navigate(data.path)}>
            {data.label}
          </button>
        ))}
        {within('palette').map(({ data }) => (
          <button key={data.id} onClick={() => data.run()}>
            {data.label}
          </button>
        ))}
        <input aria-label="The assistant says" onChange={({ target }) => say(target.value)} />
      </nav>
      <main>{page ? page.render() : card?.data.render({ attrs: { id }, source: said, streaming: false })}</main>
      <aside style={{ width: pane.data.width }}>{pane.render()}</aside>
      <footer>{within('statusBar.right')[0].render()}</footer>
    </div>
  );
}
createRoot(document.getElementById('root')).render(<Desktop />);
