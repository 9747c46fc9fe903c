import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { TranscriptReader } from '../src/index.js';
import { HermesStore } from './hermes-store.js';

export function tempFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'onceover-transcript-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A store with one empty session, `s`. */
export function newStore(schema?, journal?, options = {}) {
  const store = new HermesStore(tempFolder(), schema, journal);
  onTestFinished(() => void store.database.close());
  store.session('s');
  return { store, reader: new TranscriptReader({ home: store.home, ...options }) };
}

export const ids = (rows) => rows.map(({ id }) => id);
export const items = (page) => page.turns.flatMap((turn) => turn.items);
export const steps = (page) => items(page).flatMap((item) => item.steps ?? []);
export const SUMMARY = '[CONTEXT COMPACTION — REFERENCE ONLY] Earlier.\n--- END OF CONTEXT SUMMARY — respond below ---';
export const steer = (text) => `[OUT-OF-BAND USER MESSAGE — from the user]\n${text}\n[/OUT-OF-BAND USER MESSAGE]`;
