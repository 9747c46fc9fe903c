import { closeJson } from './partial-json.js';

/** A decoded body. `json` is absent unless it parsed. */
export interface Content {
  /** Such as `application/json`; empty when there is no body. */
  mediaType: string;
  json?: unknown;
  /** It claims to be JSON, arrived whole, and does not parse. */
  broken?: boolean;
}

/** One real exchange. Injected faults are not samples. */
export interface Sample {
  method: string;
  /** With its query. Literal segments are kept in the contract, so mask secrets first. */
  path: string;
  status: number;
  latencyMs?: number;
  /** When it was sent, in milliseconds. Without it, samples are taken to follow one another. */
  at?: number;
  requestSize?: number;
  request?: Content;
  /** Absent if the body could not be read. */
  reply?: Content;
  /** The Authorization header's scheme, in lower case. */
  auth?: string;
  /** The Accept header. It matters only for a reply that is not JSON. */
  accept?: string;
}

export const isJsonType = (mediaType: string): boolean => /[/+]json$/.test(mediaType);

export const mediaTypeOf = (contentType = ''): string =>
  /^\s*([\w.+-]{1,40}\/[\w.+-]{1,80})/.exec(contentType)?.[1]?.toLowerCase() ?? 'application/octet-stream';

/** `isCut` says that the text is only the start of the body. */
export function contentOf(text: string, contentType: string | undefined, isCut = false): Content {
  if (text === '' && !isCut) return { mediaType: '' };
  const mediaType = mediaTypeOf(contentType);
  if (!isJsonType(mediaType)) return { mediaType };
  try {
    return { mediaType, json: JSON.parse(isCut ? closeJson(text) : text) };
  } catch {
    return { mediaType, broken: !isCut };
  }
}

export const segmentsOf = (path: string): string[] => path.split(/[?#]/, 1)[0]!.split('/').filter(Boolean);

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
