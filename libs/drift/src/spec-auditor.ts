import type { ErrorObject } from 'ajv';
import { finding, serverError, type Finding } from './finding.js';
import { isJsonType, isObject, segmentsOf, type Sample } from './sample.js';
import { typeOf } from './shape.js';

interface Response {
  $ref?: string;
  content?: Record<string, { schema?: unknown }>;
}
interface Spec {
  openapi: string;
  servers?: { url: string }[];
  paths: Record<string, Record<string, { responses?: Record<string, Response> }>>;
}

const escapeKey = (key: string): string => encodeURIComponent(key.replaceAll('~', '~0').replaceAll('/', '~1'));

/** Rewrites the two keywords that OpenAPI 3.0 spells differently from JSON Schema. */
function modernise(_: string, value: unknown): unknown {
  if (!isObject(value)) return value;
  for (const bound of ['exclusiveMinimum', 'exclusiveMaximum'])
    if (typeof value[bound] === 'boolean') delete value[bound];
  if (typeof value.nullable !== 'boolean') return value;
  const { nullable, ...schema } = value;
  return nullable ? { if: { type: 'null' }, else: schema } : schema;
}

function findingOf({ keyword, instancePath, params, message = keyword, data }: ErrorObject): Finding {
  const field = `$${instancePath.replace(/\/\d+(?=\/|$)/g, '[]').replaceAll('/', '.')}`;
  if (keyword === 'required')
    return finding('missing_required_field', 'high', `${field}.${params.missingProperty}`, 'a value', 'nothing');
  if (keyword === 'type') return finding('type_mismatch', 'high', field, String(params.type), typeOf(data));
  return finding('schema_violation', 'high', field, `a value that ${message}`, 'another');
}

/** `literals` stand around the parameters of one segment. A pattern for `{a}.{b}.{c}` would backtrack. */
function fits([first = '', ...literals]: string[], segment: string): boolean {
  const last = literals.pop();
  if (last === undefined) return segment === first;
  let end = first.length;
  for (const literal of literals) {
    const at = segment.indexOf(literal, end + 1);
    if (at < 0) return false;
    end = at + literal.length;
  }
  return segment.startsWith(first) && segment.endsWith(last) && end < segment.length - last.length;
}

function matcherOf(template: string): (segments: string[]) => boolean {
  const parts = segmentsOf(template).map((part) => part.split(/\{[^{}]*\}/));
  return (segments) => segments.length === parts.length && parts.every((part, index) => fits(part, segments[index]!));
}

/** Gives a function that audits samples against an OpenAPI 3 document. `isUnknown` picks values not to judge. */
export async function specAuditor(
  document: unknown,
  isUnknown: (value: unknown) => boolean = () => false,
): Promise<(sample: Sample) => Finding[]> {
  if (!isObject(document) || !/^3\./.test(String(document.openapi)) || !isObject(document.paths))
    throw new Error('It needs "openapi: 3.x" and "paths". Convert a Swagger 2 file first.');
  const spec = JSON.parse(JSON.stringify(document), modernise) as Spec;
  const { Ajv2020 } = (await import('ajv/dist/2020.js')).default;
  const options = { strict: false, allErrors: true, verbose: true, validateFormats: false, validateSchema: false };
  const ajv = new Ajv2020(options).addSchema(spec, 'spec');
  const bases = ['', ...(spec.servers ?? []).map(({ url }) => url.replace(/^[^/]*\/\/[^/]*/, ''))];
  const parameters = (template: string): number => template.split('{').length;
  const routes = Object.keys(spec.paths)
    .sort((one, other) => parameters(one) - parameters(other))
    .flatMap((template) => bases.map((base) => ({ template, matcher: matcherOf(`${base}/${template}`) })));

  function auditBody(pointer: string, response: Response, { reply }: Sample): Finding[] {
    const target = response.$ref ? (ajv.getSchema(`spec${response.$ref}`)?.schema as Response | undefined) : response;
    const types = Object.keys(target?.content ?? {});
    if (!reply || types.length === 0) return [];
    const type = types.find((known) => known.startsWith(reply.mediaType || '\0') || known.includes('*'));
    if (!type || reply.broken)
      return [
        finding(
          'unexpected_body',
          'high',
          '$body',
          types.join(' or '),
          type ? 'broken JSON' : reply.mediaType || 'nothing',
        ),
      ];
    if (!isJsonType(reply.mediaType) || reply.json === undefined || !target!.content![type]!.schema) return [];
    const validate = ajv.getSchema(`spec${response.$ref ?? pointer}/content/${escapeKey(type)}/schema`)!;
    if (validate(reply.json)) return [];
    const findings = validate
      .errors!.filter(({ keyword, data }) => keyword !== 'if' && !isUnknown(data))
      .map(findingOf);
    return [...new Map(findings.map((one) => [one.message, one])).values()];
  }

  return (sample) => {
    const { status } = sample;
    if (status >= 500) return [serverError(status)];
    const method = sample.method.toLowerCase();
    const path = segmentsOf(sample.path);
    const route = routes.find(({ template, matcher }) => spec.paths[template]?.[method] && matcher(path));
    if (!route)
      return status < 400 ? [finding('undocumented_route', 'medium', '$route', 'a documented route', 'another')] : [];
    const responses = spec.paths[route.template]![method]!.responses ?? {};
    const key = [`${status}`, `${Math.floor(status / 100)}XX`, 'default'].find((name) => responses[name]);
    if (!key)
      return [finding('undocumented_status', 'medium', '$status', Object.keys(responses).join(' or '), `${status}`)];
    return auditBody(`#/paths/${escapeKey(route.template)}/${method}/responses/${key}`, responses[key]!, sample);
  };
}
