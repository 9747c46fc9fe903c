import { STATUS_CODES } from 'node:http';
import type { Route } from './contract.js';
import { byStatus, samplesOf, type Bodies } from './endpoint.js';
import { usualLatency } from './latency.js';
import { isJsonType } from './sample.js';
import { PAGING_KEY, type Shape } from './shape.js';

const METHODS = /^(?:GET|PUT|POST|DELETE|OPTIONS|HEAD|PATCH|TRACE)$/;

function schemaOf({ types, fractional, format, words, items, fields, entries }: Shape): object {
  const names = Object.keys(types).map((type) => (type === 'number' && !fractional ? 'integer' : type));
  // Null alone says only that the real type is not known yet.
  if (names.every((name) => name === 'null')) return {};
  const known = [...(fields ?? [])];
  const required = known.filter(([key, { absent }]) => absent === 0 && !PAGING_KEY.test(key)).map(([key]) => key);
  return {
    type: names.length === 1 ? names[0] : names,
    ...(format && { format }),
    ...(words && { examples: words }),
    ...(types.array && { items: items ? schemaOf(items) : {} }),
    ...(known.length > 0 && {
      properties: Object.fromEntries(known.map(([key, { shape }]) => [key, schemaOf(shape)])),
    }),
    ...(required.length > 0 && { required }),
    ...(entries && { additionalProperties: schemaOf(entries) }),
  };
}

function contentOf({ mediaTypes, shape }: Bodies): { content: object } | undefined {
  const described = mediaTypes
    .filter(Boolean)
    .map((type) => [type, shape && isJsonType(type) ? { schema: schemaOf(shape) } : {}]);
  return described.length > 0 ? { content: Object.fromEntries(described) } : undefined;
}

function operationOf({ template, endpoint }: Route): object {
  const { request, replies, query, auth } = endpoint;
  const samples = samplesOf(replies);
  const schema = { type: 'string' };
  const body = request && contentOf(request);
  const responses = [...byStatus(endpoint)].map(([status, bodies]) => [
    status,
    { description: STATUS_CODES[status] ?? `${status}`, ...contentOf(bodies) },
  ]);
  return {
    summary: `Learned from ${samples} ${samples === 1 ? 'exchange' : 'exchanges'}`,
    'x-onceover-baseline-latency-ms': usualLatency(endpoint),
    parameters: [
      ...[...template.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({ name, in: 'path', required: true, schema })),
      ...query.map((name) => ({ name, in: 'query', schema })),
    ],
    ...(body && { requestBody: { required: !request.mediaTypes.includes(''), ...body } }),
    ...(auth.length > 0 && { security: auth.map((scheme) => ({ [scheme]: [] })) }),
    ...(responses.length > 0 && { responses: Object.fromEntries(responses) }),
  };
}

export function toOpenApi(server: string, routes: Route[]): Record<string, unknown> {
  const paths: Record<string, Record<string, object>> = {};
  for (const route of routes)
    if (METHODS.test(route.method)) (paths[route.template] ??= {})[route.method.toLowerCase()] = operationOf(route);
  const schemes = routes.flatMap(({ endpoint }) => endpoint.auth).map((scheme) => [scheme, { type: 'http', scheme }]);
  return {
    openapi: '3.1.0',
    info: { title: `Traffic to ${server}`, version: '1.0.0' },
    servers: [{ url: server }],
    paths,
    components: { securitySchemes: Object.fromEntries(schemes) },
  };
}
