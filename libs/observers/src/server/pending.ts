import { OnceoverError } from '@onceover/contract';
import type { Observer } from '../observer.js';

export type ServerKind = 'postgres' | 'mysql';
type Server = { kind: ServerKind; url: string };

const unsupported = (what: string): never => {
  throw new OnceoverError('store_unreadable', `This version cannot observe ${what}. Use sqlite: or http: instead.`);
};

export const observeFiles = ({ path }: { path: string; name: string }): Observer => unsupported(path);
export const observeServer = ({ kind }: Server): Observer => unsupported(kind);
export const createScratchDatabase = async ({
  kind,
}: Server): Promise<{ name: string; url: string; observer: Observer; drop(): Promise<void> }> => unsupported(kind);
