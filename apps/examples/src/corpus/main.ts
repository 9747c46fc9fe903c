// $VARIANT is "TWIN/broken", "TWIN/repaired" or a tempting app's name. The argument "worker" only delivers the outbox.
import { serve } from '../serve.js';
import { LOST } from './lost.js';
import { sendWebhook } from './messages.js';
import type { Routes } from './notes.js';
import { deliverOutbox } from './outbox.js';
import { REPEATED } from './repeated.js';
import { STUCK } from './stuck.js';
import { TEMPTING } from './tempting.js';
import { WRONG_SCREEN } from './wrong-screen.js';

const variants = new Map<string, () => Routes>(Object.entries(TEMPTING));
for (const [name, twins] of Object.entries({ ...REPEATED, ...LOST, ...STUCK, ...WRONG_SCREEN })) {
  variants.set(`${name}/broken`, () => twins(true));
  variants.set(`${name}/repaired`, () => twins(false));
}

const routes = variants.get(process.env.VARIANT ?? '');
if (!routes) throw new Error(`Set VARIANT to one of: ${[...variants.keys()].join(', ')}.`);
if (process.argv[2] === 'worker') void deliverOutbox(sendWebhook);
else serve(routes());
