import { createHash } from 'node:crypto';
import { isJsonType, isObject, type Sample } from './sample.js';

const SELECTING_PARAMETER =
  /(?<=[?&])(?:[_$]|%24)?(?:action|attributes|columns|depth|embed|exclude|expand|fields?|format|include|omit|only|operationName|populate|projection|select|view|with)(?:[[%_][^=&]*)?(?:=[^&]*|(?=&|$))/gi;
const GRAPHQL = /^\s*(?:[{#]|(?:query|mutation|fragment)\b)/;
/** The arguments in a query choose records, not fields, and may be secret. */
const LITERAL = /"[^"]*"|\b\d+\b|\s+/g;

/** What a GraphQL or JSON-RPC request calls for. */
function operationOf(json: unknown): string {
  if (!isObject(json)) return '';
  const { query, operationName, jsonrpc, method } = json;
  if (jsonrpc) return typeof method === 'string' ? method : '';
  const document = typeof query === 'string' && GRAPHQL.test(query) ? query.replace(LITERAL, '') : '';
  return typeof operationName === 'string' ? operationName + document : document;
}

/**
 * One route may answer in many shapes, as the request asks: `?fields=id`, a GraphQL query, `Accept: text/csv`.
 * Each is a view, with a baseline of its own. The usual view is the empty text.
 */
export function viewOf({ path, request, reply, accept }: Sample): string {
  const sent = request?.json;
  let asked = Array.isArray(sent) && operationOf(sent[0]) ? sent.map(operationOf).join() : operationOf(sent);
  // JSON-RPC's refusals have status 200.
  if (asked && isObject(reply?.json) && reply.json.jsonrpc && reply.json.error) asked += ' refused';
  if (path.includes('?')) asked += path.match(SELECTING_PARAMETER)?.sort().join() ?? '';
  if (path.includes('query='))
    asked += operationOf({ query: new URLSearchParams(path.replace(/^[^?]*/, '')).get('query') });
  if (accept && reply?.mediaType && !isJsonType(reply.mediaType) && accept.startsWith(reply.mediaType))
    asked += reply.mediaType;
  return asked && createHash('sha256').update(asked).digest('hex').slice(0, 8);
}
