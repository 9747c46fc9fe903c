import { useState, type ReactNode } from 'react';
import { createRoot } from 'react-dom/client';
import { App } from '../app.js';
import { Frame, type Theme } from '../frame.js';
import { transportOver } from '../transport.js';

/** The token leaves the address bar. Storage belongs to one port, where a cookie would go to every local app. */
function takeToken(): void {
  const token = /^#token=([\w-]+)$/.exec(location.hash)?.[1];
  if (!token) return;
  localStorage.setItem('token', token);
  location.replace('#/runs');
}

const transport = transportOver({
  startsApps: true,
  async send(name, input) {
    const response = await fetch(`/api/${name}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${localStorage.getItem('token') ?? ''}` },
      body: JSON.stringify(input),
    });
    const body = await response.json();
    return response.ok ? { output: body } : body;
  },
  unreachable: () =>
    'The dashboard has stopped. Start it again with "onceover dashboard", and open the address that it prints.',
});

function Standalone(): ReactNode {
  const [theme, setTheme] = useState((localStorage.getItem('theme') ?? 'system') as Theme);
  function choose(chosen: string): void {
    localStorage.setItem('theme', chosen);
    setTheme(chosen as Theme);
  }
  const choice = (
    <select aria-label="Theme" value={theme} onChange={({ target }) => choose(target.value)}>
      <option value="system">System theme</option>
      <option value="light">Light</option>
      <option value="dark">Dark</option>
    </select>
  );
  return (
    <Frame transport={transport} theme={theme} fit="window">
      <App tools={choice} />
    </Frame>
  );
}

takeToken();
addEventListener('hashchange', takeToken);
createRoot(document.getElementById('root')!).render(<Standalone />);
