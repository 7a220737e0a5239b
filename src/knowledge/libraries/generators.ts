import type { Library } from '../types.js';

/** The source under which globals such as `fetch` and `Date` are listed. */
export const GLOBALS = 'globalThis';

const CRYPTO = '{randomUUID,randomBytes,randomInt,getRandomValues,pseudoRandomBytes}';

const generator = (name: string, match: string, ...aliases: string[]): Library => ({
  name,
  packages: [name, ...aliases],
  generators: [{ match }],
});

export const generators: Library[] = [
  {
    name: 'JavaScript',
    packages: [GLOBALS],
    generators: [
      { match: `crypto.${CRYPTO}` },
      { match: '^{Math.random,Date.now,performance.now,process.hrtime,process.hrtime.bigint}' },
      { match: '^Temporal.Now.{instant,zonedDateTimeISO,plainDateTimeISO,plainTimeISO}' },
      { match: '^Bun.randomUUIDv7' },
      { match: '^Date', withoutArguments: true },
    ],
  },
  generator('node:crypto', CRYPTO, 'crypto'),
  generator('node:perf_hooks', 'performance.now', 'perf_hooks'),
  generator('uuid', '^{v1,v4,v6,v7}', '@lukeed/uuid'),
  generator('uuid/v4', '^default', 'uuid/v1'),
  generator('nanoid', '^{nanoid,random,customAlphabet(),customRandom()}'),
  generator('ulid', '^{ulid,monotonicFactory()}', 'ulidx'),
  generator('@paralleldrive/cuid2', '^{createId,init()}'),
  generator('cuid', '^{default,slug}'),
  generator('shortid', '^{default,generate}'),
  generator('uuidv7', '^{uuidv7,uuidv4}{,obj}'),
  generator('short-uuid', '^{,default().,createTranslator().}{generate,uuid,new}'),
  generator('ksuid', '^{random,randomSync}'),
  generator('uniqid', '^{default,process,time}'),
  generator('hyperid', '^default()'),
  generator('randomstring', '^generate'),
  generator('crypto-random-string', '^{default,cryptoRandomStringAsync}'),
  generator('lodash', '^{uniqueId,now,random}', 'lodash-es'),
  generator('lodash/uniqueId', '^default', 'lodash-es/uniqueId'),
  { name: 'luxon', packages: ['luxon'], generators: [{ match: '^DateTime.{now,local,utc}', withoutArguments: true }] },
  {
    name: 'dayjs, moment',
    packages: ['dayjs', 'moment'],
    generators: [{ match: '^{default,utc}', withoutArguments: true }],
  },
  {
    name: 'bson',
    packages: ['bson', 'mongodb', 'mongoose'],
    generators: [{ match: '{ObjectId,UUID}', withoutArguments: true }, { match: '{ObjectId,UUID}.generate' }],
  },
];
