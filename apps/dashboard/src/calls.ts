import type { PageInput, PageOperation, PageOutput } from '@onceover/operations';
import { createContext, useContext, useEffect, useRef, useState } from 'react';
import { CallError, type Transport } from './transport.js';

export const TransportContext = createContext<Transport>(undefined as never);

export interface Query<Data> {
  data?: Data;
  error?: Error;
}

/** The pause between two readings of what must show within a quarter of a second. */
export const LIVE_MS = 120;

const changes = new EventTarget();

/** Reads an operation: at once, on focus, after every action, and `everyMs` after each answer while the tab shows. */
export function useQuery<Name extends PageOperation>(
  name: Name,
  input: PageInput<Name>,
  everyMs?: number,
): Query<PageOutput<Name>> {
  const transport = useContext(TransportContext);
  const key = JSON.stringify([name, input]);
  const [state, setState] = useState<Query<PageOutput<Name>> & { key?: string; text?: string }>({});
  useEffect(() => {
    const stopped = new AbortController();
    let timer: number | undefined;
    let latest = 0;
    async function read(): Promise<void> {
      clearTimeout(timer);
      const turn = ++latest;
      const next = await transport.call(name, input).then(
        (data) => ({ data, text: JSON.stringify(data) }),
        (error: Error) => ({ error, text: error.message }),
      );
      if (stopped.signal.aborted || turn !== latest) return;
      setState((last) => (last.key === key && last.text === next.text ? last : { ...next, key }));
      if (everyMs && !document.hidden) timer = window.setTimeout(read, 'error' in next ? 2000 : everyMs);
    }
    void read();
    const { signal } = stopped;
    addEventListener('focus', read, { signal });
    document.addEventListener('visibilitychange', () => document.hidden || read(), { signal });
    changes.addEventListener('change', read, { signal });
    return () => {
      stopped.abort();
      clearTimeout(timer);
    };
  }, [transport, key, everyMs]);
  return state.key === key ? state : {};
}

/** Has every query read again when `mark` changes, as when another process has stored a run. */
export function useRereadOn(mark: string | undefined): void {
  const last = useRef(mark);
  useEffect(() => {
    if (mark === undefined) return;
    if (last.current !== undefined && last.current !== mark) changes.dispatchEvent(new Event('change'));
    last.current = mark;
  }, [mark]);
}

export interface Action {
  /** Runs one piece of work, keeps its error, and then has every query read again. */
  act(work: (transport: Transport) => Promise<unknown>): void;
  isBusy: boolean;
  error?: Error;
}

export function useAction(): Action {
  const transport = useContext(TransportContext);
  const [state, setState] = useState<Omit<Action, 'act'>>({ isBusy: false });
  async function act(work: (transport: Transport) => Promise<unknown>): Promise<void> {
    setState({ isBusy: true });
    try {
      await work(transport);
      setState({ isBusy: false });
    } catch (error) {
      const wasDeclined = error instanceof CallError && error.failure.error.code === 'declined';
      setState({ isBusy: false, error: wasDeclined ? undefined : (error as Error) });
    }
    changes.dispatchEvent(new Event('change'));
  }
  return { ...state, act };
}
