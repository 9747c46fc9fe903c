import { page } from '../serve.js';
import type { Routes } from './notes.js';

/** Ways in which the page can differ from a plain, correct one. */
export interface Habits {
  staysLive?: boolean;
  keyPerClick?: boolean;
  keyPerAttempt?: boolean;
  keyInMemory?: boolean;
  confirmsAnyway?: boolean;
  trustsErrorStatus?: boolean;
  refreshesAfterError?: boolean;
  appendsBlindly?: boolean;
  sendsMultipart?: boolean;
  retries?: number;
}

const SCRIPT = `
  const draft = JSON.parse(sessionStorage.draft ?? '{}');
  text.value = draft.text ?? '';
  if (habits.keyInMemory) delete draft.key;
  const keep = (changes) => (sessionStorage.draft = JSON.stringify(Object.assign(draft, changes)));

  function show(note) {
    if (!habits.appendsBlindly && document.getElementById('note-' + note.id)) return;
    list.append(Object.assign(document.createElement('li'), { id: 'note-' + note.id, textContent: note.text }));
  }
  const refresh = () => fetch('/notes').then(async (reply) => (await reply.json()).forEach(show)).catch(() => {});

  async function send(key, value, retries = habits.retries) {
    const form = new FormData();
    form.set('text', value);
    const reply = await fetch('/notes', {
      method: 'POST',
      headers: { 'Idempotency-Key': key, ...(!habits.sendsMultipart && { 'Content-Type': 'application/json' }) },
      body: habits.sendsMultipart ? form : JSON.stringify({ text: value }),
    }).catch(() => undefined);
    if (reply?.status < 500 || !retries) return reply;
    await new Promise((resume) => setTimeout(resume, 500));
    return send(key, value, retries - 1);
  }

  save.onclick = async () => {
    if (!text.value) return;
    const key = (!habits.keyPerAttempt && draft.key) || crypto.randomUUID();
    keep({ text: text.value, key: habits.keyPerClick ? undefined : key });
    save.disabled = !habits.staysLive;
    result.textContent = 'Sending…';
    const reply = await send(key, text.value);
    const note = reply?.ok && (await reply.json().catch(() => undefined));
    if (note || habits.confirmsAnyway) {
      if (note) show(note);
      keep({ text: (text.value = ''), key: undefined });
      result.textContent = 'Note saved';
    } else if (reply?.status === 422) {
      keep({ key: undefined });
      await refresh();
      result.textContent = 'Your edit was not saved: the earlier text had already arrived. Save again to add it.';
    } else if (reply && habits.trustsErrorStatus) {
      keep({ key: undefined });
      result.textContent = 'Your note was not saved. Please try again.';
    } else {
      keep({ key });
      if (reply && habits.refreshesAfterError) await refresh();
      result.textContent = 'Something went wrong, and the outcome is unknown. It is safe to try again.';
    }
    save.disabled = false;
  };
  refresh();`;

export function notesPage(habits: Habits = {}): Routes {
  const content = `<p><label>Note <input id="text"></label> <button id="save">Save</button></p>
    <p id="result" role="status"></p><ul id="list"></ul>
    <script>const habits = ${JSON.stringify(habits)};${SCRIPT}</script>`;
  return { 'GET /': () => ({ html: page('Notes', content) }) };
}
