import { GLOBALS } from '../../program/callees.js';
import type { Library } from '../types.js';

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
  generator('bun', '^randomUUIDv7'),
  generator('node:perf_hooks', 'performance.now', 'perf_hooks'),
  { ...generator('uuid', '^{v1,v4,v6,v7}', '@lukeed/uuid'), checked: '14.0.3' },
  generator('uuid/v4', '^default', 'uuid/v1'),
  generator('@std/uuid', '^{v1,v6,v7}.generate'),
  // Each version has a module of its own, and `generate` in those for 3 and 5 hashes a name.
  generator('@std/uuid/v7', '^generate', '@std/uuid/v1', '@std/uuid/unstable-v6', '@std/uuid/unstable-v7'),
  generator('@std/ulid', '^{ulid,monotonicUlid}'),
  { ...generator('nanoid', '^{nanoid,random,customAlphabet(),customRandom()}'), checked: '5.1.16' },
  { ...generator('ulid', '^{ulid,monotonicFactory()}', 'ulidx'), checked: '3.0.2' },
  { ...generator('@paralleldrive/cuid2', '^{createId,init()}'), checked: '3.3.0' },
  generator('cuid', '^{default,slug}'),
  generator('shortid', '^{default,generate}'),
  generator('uuidv7', '^{uuidv7,uuidv4}{,obj}'),
  generator('short-uuid', '^{,default().,createTranslator().}{generate,uuid,new}'),
  generator('ksuid', '^{random,randomSync}'),
  generator('uniqid', '^{default,process,time}'),
  generator('hyperid', '^default()'),
  generator('randomstring', '^generate'),
  generator('crypto-random-string', '^{default,cryptoRandomStringAsync}'),
  { ...generator('lodash', '^{uniqueId,now,random}', 'lodash-es'), checked: '4.18.1' },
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
    checked: '7.4.0',
    generators: [{ match: '{ObjectId,UUID}', withoutArguments: true }, { match: '{ObjectId,UUID}.generate' }],
  },
];
