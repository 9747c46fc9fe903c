import { describe, expect, test } from 'vitest';
import { createRedactor, type Redactor } from '../src/index.js';

const key = Buffer.from('test key');
const maskOf = (value: string) => createRedactor({ key }).field('password', value);

/** In an example, «…» marks what must be masked, and «written|value» gives the decoded value if that differs. */
function examples(redact: (redactor: Redactor, text: string) => string, list: string[]) {
  const marked = /«([^|»]*)(?:\|([^»]*))?»/g;
  test.each(list)('%s', (example) => {
    const redactor = createRedactor({ key });
    const expected = example.replace(marked, (_, written, value) => maskOf(value ?? written));
    expect(redact(redactor, example.replace(marked, '$1'))).toBe(expected);
    expect(redact(redactor, expected)).toBe(expected);
  });
}

describe('url', () =>
  examples(
    (redactor, url) => redactor.url(url),
    [
      'https://«ann»:«p%40ss|p@ss»@shop.example:8080/a?key=1&api_key=«a+b|a b»&token=#access_token=«xyz»',
      '/login?next=%2Fa%3Ftoken%3D«abc»&q=a%20b',
      '/callback?code=«abc»&state=1',
      '/coupons?code=SPRING&email=a@b.example',
      '/weather?key=«9f86d081884c7d659a2feaa0c55ad015»&appid=«b1946ac92492d2347c62»&code=«4/0AX4XfWh-q7Zk_2mPq9Lr»',
      '/a?key=photos/2026/holiday-in-norway.jpeg&ticket=507f1f77bcf86cd799439011&code=Summer-Sale-2026-Promotion',
      '/reset/MQ/«c3k2ab-9f86d081884c7d65»/',
      '/file?X-Amz-Signature=«abc»',
      '/reset/«9f86d081884c7d65»/edit;jsessionid=«A1B2»?a=1',
      '/api/token/refresh/17/orders/7c9e6679-7425-40de-944b-e07fc1f90ae7',
      'https://hooks.example/services/T01/B02/«abcDEF123»',
    ],
  ));

describe('headers', () =>
  examples(
    (redactor, line) => redactor.headers([line.split(/: (.*)/, 2) as [string, string]])[0]!.join(': '),
    [
      'Authorization: Bearer «abc.def»',
      'Proxy-Authorization: Basic «dTpw»',
      'X-API-Key: «abc»',
      'Cookie: sid=«s%3Aabc|s:abc»; theme="«dark»"; empty=',
      'Set-Cookie: sid=«abc==»; Path=/; Expires=Wed, 21 Oct 2037 07:28:00 GMT; HttpOnly',
      'Location: next?token=«abc»',
      'Link: </a?token=«abc»>; rel=next',
      'X-Functions-Key: «q7Zk2mPq9LrT4vXb8NcW1yHd==»',
      'Authentication: «abc»',
      'Sec-WebSocket-Protocol: graphql-transport-ws, access_token, «q7Zk2mPq9LrT4vXb8NcW1yHd»',
      'Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==',
      'Idempotency-Key: 9f86d081884c7d659a2feaa0c55ad015',
      'X-Order-Key: 7c9e6679-7425-40de-944b-e07fc1f90ae7',
      'Content-Type: application/json; charset=utf-8',
      'ETag: "123abc"',
    ],
  ));

describe('body', () =>
  examples(
    (redactor, body) => redactor.body(body),
    [
      '{ "z": 9007199254740993, "password" : "«a\\"b\\u00e9|a"bé»", "a": 1.50, "note": "\\u00e9" }',
      '{"token":null,"secret":true,"password":"","token_count":7}',
      '{"credentials":{"id":7,"user":"«ann»"},"api_keys":["«a»","«b»"],"after":"x"}',
      '[{"name":"password","value":"«abc»"},{"name":"city","value":"Oslo"}]',
      '[{"value":"«abc»","path":"password"},{"value":"Oslo","path":"city"},{"Name":"db_pwd","Value":"«x»"}]',
      '[{"op":"replace","path":"/user/password","value":"«abc»"},{"loc":["body","pin"],"msg":"short","input":"«1»"}]',
      '{"headers":[["x-api-key","«abc»"],["accept","*/*"]],"required":["password","username"]}',
      '{"card":{"number":"«4242424242424242»"},"house":{"number":"12"}}',
      '{"refresh":"«9f86d081884c7d659a2feaa0c55ad015»","code":"ERR_HTTP2_INVALID_CONNECTION_HEADERS","access":"read"}',
      `{"blob":"«${btoa('{"password":"abc"}')}»","cursor":"${btoa('{"after":123456789}')}"}`,
      '{"code":"«abc»","grant_type":"authorization_code"}',
      'grant_type=authorization_code&code=«abc»',
      '<member><name>password</name><value><string>«abc»</string></value></member><name>city</name><value>Oslo</value>',
      '<password>\n  <value>«abc»</value></password><token></token><value>7</value>',
      'db:\n  token: |\n    «abc\n    def»\n  host: here',
      'AccountName=a;AccountKey=«q7Zk2mPq9LrT4vXb8NcW1yHd==»;',
      '{"echo":"it was «hunter2hunter2»","password":"«hunter2hunter2»"}',
      '{"payload":"{\\"token\\":\\"«abc»\\"}","form":"a=1&pwd=«x%21|x!»"}',
      '{"a":1,"password":"«cut sho»',
      '{"a":1}\n{"token":"«abc»"}\n',
      'user%5Bpassword%5D=«a+b%26|a b&»&note=a+b&bad=%zz',
      'data=%7B%22token%22%3A%22«abc»%22%7D',
      '--b\r\nContent-Disposition: form-data; name="password"\r\n\r\n«a b»\r\n--b\r\nContent-Disposition: form-data; name="a"\r\n\r\n1\r\n--b--',
      '<login><wsse:Password Type="x">«a&amp;b|a&b»</wsse:Password><token><![CDATA[«a<b»]]></token><id>7</id></login>',
      '<input value="«a>b»" type=hidden name=_csrf><input name="q" value="tea"><label id="password">Password:</label>',
      "<meta name='csrf-token' content='«abc»'><a href=\"/a?x=1&amp;token=«def»\">go</a>",
      '<script type="application/json">{"a":"<b>","token":"«abc»"}</script>',
      '<input name="password" value="«cut»',
      'event: login\ndata: {"token":"«abc»"}\n\n',
    ],
  ));

describe('CSV', () =>
  examples(
    (redactor, body) => redactor.body(body, 'text/csv'),
    ['user,password,city\r\n"a,\nb",«abc»,Oslo\r\nc,«"d""e"|d"e»,\r\n', '"api_key";n\n«a,b»;1'],
  ));

describe('a reply that hands out a credential', () => {
  const random = '9f86d081884c7d659a2feaa0c55ad015a3bf4f1b';
  examples(
    (redactor, body) => redactor.reply('/users/ada/tokens?x=1', body),
    [`{"id":"a${random.slice(9)}","sha1":"«${random}»","owner":"507f1f77bcf86cd799439011"}`, `«${random}»\n`],
  );
  test('is told by its path', () =>
    expect(createRedactor().reply('/commits/1?from=/login', `{"sha1":"${random}"}`)).toContain(random));
});

test('the password in Basic credentials is masked where it is repeated', () => {
  const redactor = createRedactor({ key });
  redactor.headers([['Authorization', `Basic ${btoa('ada:open sesame')}`]]);
  expect(redactor.text('ada: open sesame is wrong')).toBe(`ada: ${maskOf('open sesame')} is wrong`);
});

describe('text', () =>
  examples(
    (redactor, text) => redactor.text(text),
    [
      '[INFO] login user=ann password=«a,b!» token: «abc», (secret=«def») tokens=12',
      "{ apiKey: '«a b»', n: 1 }",
      'body="{\\"password\\":\\"«a b»\\"}"',
      'GET /a?token=«a%2Fb|a/b»&x=1 200',
      'Authorization: Bearer «abc»\nCookie: a=«1»; b=«2»\nAccept: */*',
      'sent bearer «abcdefgh123» to postgres://«app»:«pw»@localhost/db',
      'got «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln».',
      `keys «AKIA${'A'.repeat(16)}» «ghp_${'a1'.repeat(18)}» «sk_test_${'a1'.repeat(12)}»`,
      'key «-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY-----» loaded',
      `deploy --user ann --password «swordfish» --api-key "«a b»" --token --dry-run --secret "$KEY" --token-file a`,
      'curl -u ann:«sesame» -s localhost && curl --user "ann:$PASS" localhost',
      "CREATE USER ann PASSWORD '«it''s»'; alter user bo identified by '«abc»'; SELECT password FROM users",
      'Error: no such table: tokens\n    at Token::load (/app/token.js:10:5)',
    ],
  ));

test('a number under a secret name becomes a string', () => {
  expect(createRedactor({ key }).body('{"cvv":123}')).toBe(`{"cvv":"${maskOf('123')}"}`);
});

test('a field is masked whole by its name, or else like a body', () => {
  const redactor = createRedactor({ key });
  expect(redactor.field('password_hash', '{"a":1}')).toMatch(/^\[secret:[\da-f]{8}\]$/);
  expect(redactor.field('settings', '{"otp":"1"}')).toBe(`{"otp":"${maskOf('1')}"}`);
});

test('masks depend on the value and the key', () => {
  expect(maskOf('a')).not.toBe(maskOf('b'));
  expect(createRedactor().field('password', 'a')).not.toBe(maskOf('a'));
});

test('only values of 8 or more characters are learned', () => {
  const redactor = createRedactor({ key });
  redactor.body('password=1234567&token=abcdefgh');
  expect(redactor.text('1234567 abcdefgh')).toBe(`1234567 ${maskOf('abcdefgh')}`);
});

test('old learned values are forgotten, and declared ones are not', () => {
  const redactor = createRedactor({ key, secrets: ['declared'] });
  for (let index = 0; index < 400; index++) redactor.field('token', `<${index}>`.padEnd(1000, '.'));
  const [oldest, newest] = ['<0>', '<399>'].map((start) => start.padEnd(1000, '.')) as [string, string];
  expect(redactor.text(`declared ${oldest} ${newest}`)).toBe(`${maskOf('declared')} ${oldest} ${maskOf(newest)}`);
});

test('a declared secret is found inside longer base64', () => {
  const redactor = createRedactor({ key, secrets: ['open sesame'] });
  for (const user of ['a', 'ab', 'abc'])
    expect(redactor.text(btoa(`${user}:open sesame!`))).toContain(maskOf('open sesame'));
});

test('overlapping secrets are covered together, and never break a mask', () => {
  const redactor = createRedactor({ secrets: ['abcdef', 'defghi', 'secret'] });
  const once = redactor.text('<abcdefghi>');
  expect(once).toMatch(/^<\[secret:\w{8}\]>$/);
  expect(redactor.text(once)).toBe(once);
});

test('a kept value is never masked or learned', () => {
  const redactor = createRedactor({ keep: /^\{\w+\}$/g, secrets: ['{intent}'] });
  for (const body of ['{"token":"{intent}"}', 'token=%7Bintent%7D', 'a token: {intent}', 'Bearer {intent}']) {
    expect(redactor.body(body)).toBe(body);
  }
});

test('a key or header that came through clean is masked once it proves to be a secret', () => {
  const redactor = createRedactor();
  const redactBoth = () =>
    JSON.stringify([redactor.headers([['X-Note', 'plainvalue1']]), redactor.body('{"plainvalue1":1}')]);
  expect(redactBoth()).not.toContain('secret');
  expect(redactor.together(() => redactBoth() + redactor.field('token', 'plainvalue1'))).not.toContain('plainvalue1');
});
