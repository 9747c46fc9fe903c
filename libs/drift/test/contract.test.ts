import { Validator } from '@seriousme/openapi-schema-validator';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { contentOf, Contract, isDrift, specAuditor, toOpenApi } from '../src/index.js';

const json = (value) => contentOf(JSON.stringify(value), 'application/json');
const get = (path, value = {}, more = {}) => ({
  method: 'GET',
  path,
  status: 200,
  latencyMs: 5,
  reply: json(value),
  ...more,
});
const brief = (findings) => findings.map(({ kind, field, severity }) => `${severity} ${kind} ${field}`);

function taught(...samples) {
  const contract = new Contract();
  for (const sample of samples) expect(contract.observe(sample).filter(isDrift)).toEqual([]);
  return contract;
}
const templatesOf = (contract) => contract.routes().map(({ template }) => template);

describe('routes', () => {
  test.each([
    '17',
    '0b5f4a3e-1c2d-4e5f-8a9b-0c1d2e3f4a5b',
    '01ARZ3NDEKTSV4RRFFQ69G5FAV',
    '9fceb02',
    '2026-01-31',
    'cus_9s6XKz',
  ])('%s is a parameter, and a literal beside it stays', (id) =>
    expect(templatesOf(taught(get(`/v2/posts/${id}`), get('/v2/posts/new')))).toEqual([
      '/v2/posts/new',
      '/v2/posts/{postId}',
    ]),
  );

  test('a name that the reply gives is a parameter, for earlier traffic too', () => {
    const contract = taught(
      get('/users/ada/keys', []),
      get('/users/search', { data: [] }),
      get('/users/ada', { login: 'ada' }),
    );
    expect(templatesOf(contract)).toEqual(['/users/search', '/users/{userId}', '/users/{userId}/keys']);
  });

  test('a name from an earlier reply is a parameter of a route that has no body', () => {
    const followed = get('/following/bob', {}, { method: 'PUT', status: 204, reply: contentOf('', undefined) });
    expect(templatesOf(taught(get('/users', [{ login: 'bob' }]), followed))).toEqual([
      '/following/{followingId}',
      '/users',
    ]);
  });

  test('siblings that answer alike are folded, and lists are not', () => {
    const words = ['one', 'two', 'three', 'four', 'five', 'six', 'seven'];
    expect(templatesOf(taught(...words.map((word) => get(`/posts/${word}`, { a: 1, b: 2, c: 3 }))))).toEqual([
      '/posts/{postId}',
    ]);
    expect(templatesOf(taught(...words.map((word) => get(`/me/${word}`, [{ a: 1, b: 2, c: 3 }]))))).toHaveLength(7);
  });

  test('routes that share only an envelope stay apart', () => {
    const words = ['users', 'orders', 'carts', 'tags', 'posts', 'teams', 'files'];
    const page = (word) => get(`/api/${word}`, { count: 1, next: null, results: [{ [word]: 1 }] });
    const wrapped = (word) => get(`/my/${word}`, { code: 0, message: 'ok', data: { [word]: 1, a: 1, b: 2 } });
    expect(templatesOf(taught(...words.map(page), ...words.map(wrapped)))).toHaveLength(14);
    const post = (word) => get(`/posts/${word}`, { data: { a: 1, b: 2, c: 3 } });
    expect(templatesOf(taught(...words.map(post)))).toEqual(['/posts/{postId}']);
  });

  test('a folded sibling that drifts does not become a route of its own', () => {
    const contract = taught(...[...'abcdefghijklmnopqrstu'].map((word) => get(`/posts/${word}`, { a: 1, b: 2, c: 3 })));
    for (const word of 'afu')
      expect(brief(contract.observe(get(`/posts/${word}`, { a: 1, b: 2 })))).toEqual([
        'high missing_required_field $.c',
      ]);
  });

  test('a declared template regroups what is recorded, and a declared literal wins', () => {
    const contract = taught(
      get('/tags/red'),
      get('/tags/new'),
      get('/tags/blue'),
      get('/nothing', {}, { status: 404 }),
    );
    contract.declareRoute('/tags/new');
    contract.declareRoute('/tags/{tag}');
    contract.observe(get('/tags/green'));
    expect(templatesOf(contract)).toEqual(['/tags/new', '/tags/{tagId}']);
  });
});

describe('findings', () => {
  const order = { total: 1, at: '2026-01-01T00:00:00Z', status: 'paid', items: [{ n: 1 }, { n: 2 }] };
  const settled = () => taught(...Array.from({ length: 20 }, () => get('/order', order)));

  test.each([
    [get('/order', { ...order, items: [{ n: 1 }, { n: '2' }] }), 'high type_mismatch $.items[].n'],
    [get('/order', { ...order, total: undefined }), 'high missing_required_field $.total'],
    [get('/order', { ...order, at: 'yesterday' }), 'medium format_changed $.at'],
    [get('/order', { ...order, total: 1.5 }), 'note became_fractional $.total'],
    [get('/order', { ...order, total: null }), 'note became_null $.total'],
    [get('/order', { ...order, extra: 1 }), 'note new_field $.extra'],
    [get('/order', { ...order, status: 'void' }), 'note new_enum_value $.status'],
    [get('/order', {}, { reply: contentOf('<p>', 'text/html') }), 'high unexpected_body $body'],
    [get('/order', {}, { reply: contentOf('', undefined) }), 'high unexpected_body $body'],
    [get('/order', {}, { reply: contentOf('{"a', 'application/json') }), 'high unexpected_body $body'],
    [get('/order', {}, { status: 404 }), 'high route_gone $status'],
    [get('/order', { queued: true }, { status: 202 }), 'note new_status $status'],
    [get('/unseen', {}, { status: 503 }), 'critical server_error_5xx $status'],
    [get('/order', order, { latencyMs: 300 }), 'note latency_regression $latency_ms'],
  ])('%#: $1', (sample, expected) => expect(brief(settled().observe(sample))).toEqual([expected]));

  test('a request that changes its shape is a note', () => {
    const sending = (n) => get('/order', order, { method: 'POST', request: json({ n }) });
    const contract = taught(...[1, 2, 3, 4, 5].map(sending));
    expect(brief(contract.observe(sending('6')))).toEqual(['note request_changed request $.n']);
  });

  test('drift does not teach, until it is accepted', () => {
    const contract = settled();
    const changed = get('/order', { ...order, total: '1' });
    for (let turn = 0; turn < 30; turn++) expect(contract.observe(changed)).toHaveLength(1);
    contract.accept();
    expect(new Contract(contract.save()).observe(changed)).toEqual([]);
  });

  test('optional keys, nulls, mixed and empty lists, id keys and a missing record are healthy', () => {
    const varied = (n) => ({
      note: n % 3 ? 'x' : undefined,
      owner: n < 25 ? null : {},
      list: n < 25 ? [] : [1, 'a', 2, 3, 4, 5],
      byId: { [n]: 1 },
    });
    const contract = taught(
      ...Array.from({ length: 60 }, (_, n) => get(`/orders/${n}`, varied(n))),
      get('/orders/99', {}, { status: 404 }),
    );
    expect(brief(contract.observe(get('/orders/1', { ...varied(30), byId: { 7: 'x' } })))).toEqual([
      'high type_mismatch $.byId.*',
    ]);
  });

  const repeated = (sample) => Array.from({ length: 20 }, () => sample);
  const asking = (request, value) => get('/api', value, { method: 'POST', request: json(request) });
  const csv = { accept: 'text/csv', reply: contentOf('a,b', 'text/csv') };

  test.each([
    ['?fields', get('/a', { id: 1, n: 1 }), get('/a?page=2&fields=id', { id: 1 })],
    ['?expand', get('/a', { by: 'ada' }), get('/a?expand[]=by', { by: { id: 'ada' } })],
    ['Accept', get('/a', { id: 1 }), get('/a', {}, csv)],
    ['GraphQL', asking({ query: '{ me }' }, { data: { me: 1 } }), asking({ query: '{ n }' }, { data: { n: 1 } })],
    [
      'JSON-RPC',
      asking({ jsonrpc: '2.0', method: 'a' }, { result: 1 }),
      asking({ jsonrpc: '2.0', method: 'b' }, { result: [] }),
    ],
    ['GraphQL by GET', get('/a?query=%7Bme%7D', { data: { me: 1 } }), get('/a?query=%7Bn%7D', { data: { n: 1 } })],
    ['the last page', get('/a', { items: [], next_cursor: 'x' }), get('/a', { items: [] })],
    ['a new kind of record', get('/a', [{ type: 'card', of: { n: 1 } }]), get('/a', [{ type: 'bank', of: {} }])],
  ])('%s changes the shape, and is healthy', async (_, usual, other) => {
    const contract = taught(...repeated(usual), ...repeated(other), usual);
    const audit = await specAuditor(toOpenApi('http://shop.test', contract.routes()));
    expect([...audit(usual), ...audit(other)]).toEqual([]);
  });

  test('each view has its own baseline, whatever the arguments', () => {
    const user = (id, value) => asking({ query: `{ user(id: ${id}) { n } }` }, { data: { user: value } });
    const contract = taught(...repeated(user(1, { n: 1 })), asking({ query: '{ me }' }, { data: { me: 1 } }));
    expect(brief(new Contract(contract.save()).observe(user(2, {})))).toEqual([
      'high missing_required_field $.data.user.n',
    ]);
  });

  test('an error is not a new kind of record', () => {
    const contract = taught(...repeated(get('/a', { type: 'card', n: 1 })));
    expect(brief(contract.observe(get('/a', { type: 'error' })))).toContain('high missing_required_field $.n');
  });

  test('one long list does not make a rule', () => {
    const contract = taught(get('/a', repeated({ id: 1, bio: 'x' })));
    expect(contract.observe(get('/a', [{ id: 1 }]))).toEqual([]);
  });

  test('no start of a document drifts from the whole, and its export describes it', async () => {
    const property = fc.asyncProperty(fc.jsonValue(), fc.nat(), async (value, cut) => {
      const contract = taught(get('/a', value));
      contract.accept();
      const text = JSON.stringify(value);
      const reply = contentOf(text.slice(0, cut % text.length), 'application/json', true);
      expect(new Contract(contract.save()).observe(get('/a', {}, { reply })).filter(isDrift)).toEqual([]);
      expect((await specAuditor(toOpenApi('http://shop.test', contract.routes())))(get('/a', value))).toEqual([]);
    });
    await fc.assert(property, { seed: 5, numRuns: 150 });
  });
});

describe('OpenAPI', () => {
  test('an independent validator accepts the export', async () => {
    const post = { method: 'POST', auth: 'bearer' };
    const contract = taught(
      get('/a/1/2/a/3?page=1', { x: null, y: [] }),
      get('/a/1/2/a/3', {}),
      get('/a/1/2/a/4', { error: 'no' }, { status: 404 }),
      get('/a', {}, { ...post, request: json({ n: 1 }) }),
      get('/a', {}, { ...post, request: contentOf('', undefined) }),
    );
    const document = JSON.parse(JSON.stringify(toOpenApi('http://shop.test', contract.routes())));
    expect(await new Validator().validate(document)).toEqual({ valid: true });
    const { parameters, responses } = document.paths['/a/{aId}/{id}/a/{aId2}'].get;
    expect(parameters.map(({ name }) => name)).toEqual(['aId', 'id', 'aId2', 'page']);
    expect(Object.keys(responses)).toEqual(['200', '404']);
    expect(document.paths['/a'].post).toMatchObject({ requestBody: { required: false }, security: [{ bearer: [] }] });
  });

  test('a supplied 3.0 file is followed through references, nullable and its base path', async () => {
    const properties = { n: { type: 'integer' }, note: { type: 'string', nullable: true }, kind: { enum: ['a'] } };
    const audit = await specAuditor({
      openapi: '3.0.3',
      servers: [{ url: 'https://shop.test/api' }],
      paths: { '/orders/{id}': { get: { responses: { 200: { $ref: '#/components/responses/Order' } } } } },
      components: {
        responses: { Order: { content: { 'application/json': { schema: { $ref: '#/components/schemas/Order' } } } } },
        schemas: { Order: { type: 'object', required: ['n'], properties } },
      },
    });
    const kinds = (...sample) => audit(get(...sample)).map(({ kind }) => kind);
    expect(kinds('/api/orders/1', { n: 1, note: null })).toEqual([]);
    expect(kinds('/api/orders/1', { note: 1, kind: 'b' })).toEqual([
      'missing_required_field',
      'type_mismatch',
      'schema_violation',
    ]);
    expect(kinds('/api/orders/1', {}, { status: 202 })).toEqual(['undocumented_status']);
    expect(kinds('/api/other')).toEqual(['undocumented_route']);
    await expect(specAuditor({ swagger: '2.0' })).rejects.toThrow(/Swagger 2/);
  });
});
