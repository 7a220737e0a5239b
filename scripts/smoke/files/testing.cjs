const assert = require('node:assert/strict');
const required = require('eslint-plugin-retry-safety/testing');

async function check({ timeoutAfterSuccess }) {
  const double = timeoutAfterSuccess(() => 'done');
  await assert.rejects(double(), { name: 'TimeoutError' });
  assert.equal(await double(), 'done');
}

check(required);
import('eslint-plugin-retry-safety/testing').then(check);
