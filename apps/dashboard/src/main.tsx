import { createRoot } from 'react-dom/client';
import { App } from './app.js';
import { httpTransport } from './http-transport.js';

/** The token leaves the address bar. Storage belongs to one port, where a cookie would go to every local app. */
function takeToken(): void {
  const token = /^#token=([\w-]+)$/.exec(location.hash)?.[1];
  if (!token) return;
  localStorage.setItem('token', token);
  location.replace('#/runs');
}

takeToken();
addEventListener('hashchange', takeToken);
const transport = httpTransport(() => localStorage.getItem('token') ?? '');
createRoot(document.getElementById('root')!).render(<App transport={transport} />);
