import { describe, expect, test } from 'vitest';
import { generators } from '../../src/knowledge/libraries/generators.js';
import { lint, reported, ruleOf } from '../support/lint.js';
import { FRESH_KEY, testCoverage } from './snippets.js';

/** For each library: its imports, keys that are new on each call, and keys that the same input always gives. */
const KEYS = {
  JavaScript: [
    '',
    [
      'crypto.randomUUID()',
      'globalThis.crypto.randomUUID()',
      'Math.random()',
      'Date.now()',
      'new Date()',
      'performance.now()',
      'process.hrtime.bigint()',
      'Temporal.Now.instant()',
      'Bun.randomUUIDv7()',
    ],
    ['new Date(ticket.openedAt)', 'Temporal.Now.timeZoneId() + ticket.id'],
  ],
  'node:crypto': [
    `import crypto, { createHash, randomBytes } from 'node:crypto';`,
    ['crypto.randomUUID()', `randomBytes(16).toString('hex')`, 'crypto.randomInt(1e9)'],
    [`createHash('sha256').update(ticket.id).digest('hex')`],
  ],
  bun: [`import { randomUUIDv5, randomUUIDv7 } from 'bun';`, ['randomUUIDv7()'], [`randomUUIDv5(ticket.id, 'url')`]],
  'node:perf_hooks': [`import { performance } from 'node:perf_hooks';`, ['performance.now()']],
  uuid: [
    `import { v1, v4, v5, v6, v7 } from 'uuid'; import * as small from '@lukeed/uuid';`,
    ['v1()', 'v4()', 'v6()', 'v7()', 'small.v4()'],
    ['v5(ticket.id, v5.URL)'],
  ],
  'uuid/v4': [`import v4 from 'uuid/v4'; import v5 from 'uuid/v5';`, ['v4()'], ['v5(ticket.id, v5.URL)']],
  '@std/uuid': [
    `import { v1, v5 } from 'jsr:@std/uuid@1';`,
    ['v1.generate()'],
    ['v5.generate(ticket.space, ticket.id)'],
  ],
  '@std/uuid/v7': [
    `import { generate } from '@std/uuid/v7'; import { generate as named } from '@std/uuid/v5';`,
    ['generate()'],
    ['named(ticket.space, ticket.id)'],
  ],
  '@std/ulid': [
    `import { decodeTime, monotonicUlid, ulid } from '@std/ulid';`,
    ['ulid()', 'monotonicUlid()'],
    ['decodeTime(ticket.id)'],
  ],
  nanoid: [
    `import { nanoid, customAlphabet } from 'nanoid'; const digits = customAlphabet('0123456789', 20);`,
    ['nanoid(10)', 'digits()'],
  ],
  ulid: [
    `import { ulid, monotonicFactory, ulidToUUID } from 'ulid'; const next = monotonicFactory();`,
    ['ulid()', 'ulid(1000)', 'next()'],
    ['ulidToUUID(ticket.id)'],
  ],
  '@paralleldrive/cuid2': [
    `import { createId, init } from '@paralleldrive/cuid2'; const next = init({ length: 10 });`,
    ['createId()', 'next()'],
  ],
  cuid: [`import cuid from 'cuid';`, ['cuid()', 'cuid.slug()']],
  shortid: [`import shortid from 'shortid';`, ['shortid()', 'shortid.generate()']],
  uuidv7: [`import { uuidv7, uuidv4obj, UUID } from 'uuidv7';`, ['uuidv7()', 'uuidv4obj()'], ['UUID.parse(ticket.id)']],
  'short-uuid': [
    `import short, { createTranslator } from 'short-uuid'; const current = createTranslator(), older = short();`,
    ['short.generate()', 'current.generate()', 'older.new()'],
    ['current.fromUUID(ticket.id)'],
  ],
  ksuid: [`import KSUID from 'ksuid';`, ['KSUID.randomSync()'], ['KSUID.parse(ticket.id)']],
  uniqid: [`import uniqid from 'uniqid';`, [`uniqid('ticket-')`, 'uniqid.time()']],
  hyperid: [`import hyperid from 'hyperid'; const next = hyperid();`, ['next()'], ['hyperid.decode(ticket.id).uuid']],
  randomstring: [`import randomstring from 'randomstring';`, ['randomstring.generate(20)']],
  'crypto-random-string': [`import random from 'crypto-random-string'; const SIZE = { length: 20 };`, ['random(SIZE)']],
  lodash: [`import _ from 'lodash';`, ['_.uniqueId()', '_.now()', '_.random(1e9)'], ['_.kebabCase(ticket.id)']],
  'lodash/uniqueId': [`import uniqueId from 'lodash/uniqueId';`, [`uniqueId('ticket-')`]],
  luxon: [
    `import { DateTime } from 'luxon';`,
    ['DateTime.now()', 'DateTime.utc()'],
    ['DateTime.utc(ticket.year, ticket.month)'],
  ],
  'dayjs, moment': [
    `import dayjs from 'dayjs'; import moment from 'moment';`,
    ['dayjs()', 'moment()', 'moment.utc()'],
    ['dayjs(ticket.openedAt)', 'moment.utc(ticket.openedAt)'],
  ],
  bson: [
    `import { ObjectId, UUID } from 'bson'; import mongoose from 'mongoose';`,
    ['new ObjectId()', 'new UUID()', 'ObjectId.generate()', 'new mongoose.Types.ObjectId()'],
    ['new ObjectId(ticket.id)', 'ObjectId.createFromHexString(ticket.id)'],
  ],
};

/** Read earlier, a clock or a counter can give two actions one key, so it is not moved. */
const CLOCK_OR_COUNTER = /now|Date|hrtime|Now|uniq|dayjs|moment/;

const retrying = (imports, key, before = '') => `${imports}
  import pRetry from 'p-retry';
  export async function open(ticket) {
    ${before}
    await pRetry(() => api.post('/tickets', ticket, { headers: { 'Idempotency-Key': ${key} } }));
  }`;

testCoverage(generators, KEYS);

describe.each(Object.entries(KEYS))('%s', (_, [imports, fresh, stable = []]) => {
  // A generator that is only guessed from its name gets no fix.
  test.each(fresh)('%s inside the retry is reported, with a fix if it makes ids', (key) => {
    const reports = lint(retrying(imports, key)).map((message) => [ruleOf(message), 'fix' in message]);
    expect(reports).toEqual([[FRESH_KEY, !CLOCK_OR_COUNTER.test(key)]]);
  });

  test(`${fresh[0]} before the retry is cleared`, () => {
    expect(reported(retrying(imports, 'key', `const key = ${fresh[0]};`))).toEqual([]);
  });

  test.each(stable)('%s is stable', (key) => {
    expect(reported(retrying(imports, key))).toEqual([]);
  });
});
