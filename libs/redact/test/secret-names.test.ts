import { expect, test } from 'vitest';
import { isSecretName } from '../src/index.js';

const words = (list: string) => list.trim().split(/\s+/);

test.each(
  words(`
    password Passwd pwd passphrase PGPASSWORD DB_PASS user[password] password_confirmation passwordHash password2
    secret client_secret SECRET_KEY_BASE AWS_SECRET_ACCESS_KEY token accessToken csrfmiddlewaretoken _csrf X-XSRF-TOKEN
    api_key APIKey x-api-key Authorization Set-Cookie session_id JSESSIONID connect.sid otp otp_code pin cardNumber cvv
    private_key credentials mnemonic client_assertion SAMLResponse id_token_hint consumer_key new_pass
  `),
)('%s is secret', (name) => expect(isSecretName(name)).toBe(true));

test.each(
  words(`
    key id idempotency_key Idempotency-Key idempotencyToken intent_key token_count token_type tokens max_tokens author
    passenger boarding_pass compass spin session session_title secretary password_changed_at has_password public_key
    nextPageToken code value Access-Control-Allow-Credentials WWW-Authenticate
  `),
)('%s is not', (name) => expect(isSecretName(name)).toBe(false));
