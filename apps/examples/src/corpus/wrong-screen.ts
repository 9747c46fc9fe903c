// Defects of a page whose server is correct.
import { notesPage } from './notes-page.js';
import { notesApi, type Twins } from './notes.js';

export const WRONG_SCREEN: Record<string, Twins> = {
  'false-success': (broken) => ({ ...notesApi(), ...notesPage({ confirmsAnyway: broken }) }),

  'false-failure': (broken) => ({ ...notesApi(), ...notesPage({ trustsErrorStatus: broken }) }),

  'shown-twice': (broken) => ({ ...notesApi(), ...notesPage({ refreshesAfterError: true, appendsBlindly: broken }) }),
};
