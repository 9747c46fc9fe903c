import type { Renderers } from './renderers.js';
import { mark, plain } from './style.js';

export const SETUP_RENDERERS: Renderers = {
  doctor: ({ checks }) =>
    checks.map(({ name, ok, detail }) => `${mark(ok)} ${name.padEnd(9)}${plain(detail)}`).join('\n'),
};
