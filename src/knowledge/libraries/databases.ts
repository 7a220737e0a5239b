import { statusText, throws } from '../failures.js';
import type { CallRow, Failures, Library, Outcome } from '../types.js';
import { overFetch } from './sdk-failures.js';

const ROW_IDS = '{id,_id,@key}';
/** The id of a row, or of the first in a list of rows. The first name is the one to advise. */
const idsIn = (row: string, ids = ROW_IDS): string[] => [`${row}.${ids}`, `${row}.0.${ids}`];
const DOCUMENT_IDS = idsIn('0', '{_id,id,@key}');

const inserts = (match: string, key?: string[]): CallRow => ({ match, effect: 'write', stake: 'database', key });
const converges = (match: string, key?: string[]): CallRow => ({ match, effect: 'converges', stake: 'database', key });
const builders = (...rows: CallRow[]): CallRow[] => rows.map((row) => ({ ...row, builder: true }));

const embedded: Failures = { inProcess: true, answersOverHttp: false };
/** A library that serves many databases is embedded when this slot names one that is. */
const embeddedBy = (needs: string): Library['failuresWhen'] => ({
  needs,
  saying: /sqlite|pglite|^sqljs$/i,
  failures: embedded,
});

/** A driver's errors, as a library wraps them. */
function wrapping(wrap: (cause: { message: string; code?: string }) => Outcome): Failures {
  return {
    timeout: wrap({ message: 'Query read timeout' }),
    reset: wrap({ message: 'Connection terminated unexpectedly' }),
    otherResets: [wrap({ message: 'read ECONNRESET', code: 'ECONNRESET' })],
    answersOverHttp: false,
  };
}

const driverFailures = wrapping(({ message, code }) => throws('Error', message, { code }));

const prismaError = (code: string, message: string): Outcome =>
  throws('PrismaClientKnownRequestError', message, { code });

const prisma: CallRow[] = [
  { ...converges('*.{createMany,createManyAndReturn}', idsIn('0.data')), needs: '0.skipDuplicates' },
  { ...inserts('*.{create,createMany,createManyAndReturn}', idsIn('0.data')), needs: '0.data' },
  { ...converges('*.update{,Many,ManyAndReturn}'), needs: '0.where.version' },
  {
    ...inserts('*.{update{,Many,ManyAndReturn},upsert}'),
    needs: '0.{data,update}.*.{increment,decrement,multiply,divide,push}',
  },
  { ...converges('*.upsert', [`0.where.${ROW_IDS}`]), needs: '0.where' },
];

const drizzle = builders(
  { ...inserts('update().set'), accumulatesIn: 'set:0' },
  { ...inserts('onConflictDoUpdate'), accumulatesIn: 'onConflictDoUpdate:0.set' },
  converges('{onConflictDoNothing,onConflictDoUpdate,onDuplicateKeyUpdate}', idsIn('values:0')),
  converges('insert().ignore', idsIn('values:0')),
  inserts('insert().values', idsIn('values:0')),
  { match: '{update().set,delete().where}', effect: 'converges' },
  { match: 'select().from', effect: 'read' },
);

const drizzleBase = { calls: drizzle, table: ['{insert,update}:0'], transactions: 'transaction' };

const kysely = builders(
  { match: '*().compile', effect: 'harmless' },
  { ...inserts('updateTable().set'), accumulatesIn: 'set:0' },
  converges('{onConflict,onDuplicateKeyUpdate,*().ignore,orIgnore,orReplace,replaceInto,mergeInto}', idsIn('values:0')),
  inserts('insertInto().values', idsIn('values:0')),
  { match: '{updateTable().set,deleteFrom}', effect: 'converges' },
  { match: 'selectFrom', effect: 'read' },
);

const MONGO_UPDATE = '{updateOne,updateMany,findOneAndUpdate,findByIdAndUpdate}';

const mongoUpdates: CallRow[] = [
  // A filter on a version, or on a mark that the update sets, matches only once.
  { ...converges(MONGO_UPDATE), needs: '0.{version,__v}' },
  { ...converges(MONGO_UPDATE), needs: '0.*.{$ne,$nin}' },
  { ...inserts(MONGO_UPDATE), needs: '1.{$inc,$push,$mul}' },
];

const mongo: CallRow[] = [
  // The driver writes `_id` into the document it is given, so the same object cannot be inserted twice.
  { ...inserts('{insertOne,insertMany}', DOCUMENT_IDS), marksArgument: true },
  ...mongoUpdates,
];

const mongoFailures: Failures = {
  timeout: throws('MongoNetworkTimeoutError', 'connection timed out', {}, 'MongoNetworkError', 'MongoError'),
  reset: throws('MongoNetworkError', 'connection closed', {}, 'MongoError'),
  answersOverHttp: false,
};

const supabaseUnanswered: Outcome = {
  resolves: { data: null, status: 0, error: { code: '', message: 'TypeError: fetch failed' } },
};

const supabase = builders(converges('from().upsert', idsIn('upsert:0')), inserts('from().insert', idsIn('insert:0')), {
  match: 'from().select',
  effect: 'read',
});

const redis: CallRow[] = [
  inserts('{incr*,decr*,{h,z}{incr,Incr}*,{l,r}{push,Push}{,x,X},append}'),
  // An entry with an id of the caller's is refused the second time.
  { ...inserts('{xadd,xAdd}'), needs: '*', saying: /^\*$/ },
  { match: 'publish', effect: 'write', stake: 'queue' },
  { match: '{set,setnx,setNX,hsetnx,hSetNX,sadd,sAdd}', effect: 'claim' },
  // A script runs atomically, and is given its keys in order to check them.
  { match: '{eval,evalsha,evalSha}', effect: 'claim' },
  { match: '{hget*,hGet*,sismember,sIsMember}', effect: 'read' },
];

export const databases: Library[] = [
  {
    name: 'Prisma',
    packages: ['@prisma/client'],
    checked: '7.10.1',
    calls: [...prisma, { match: '{$executeRaw*,$queryRaw*}', effect: 'sql' }],
    shapes: prisma.map((row) => ({ ...row, match: `*{,()}.${row.match}` })),
    generatedExport: 'PrismaClient',
    transactions: '$transaction',
    failuresWhen: embeddedBy('PrismaClient:0.adapter'),
    failures: {
      timeout: prismaError('P1008', 'Operations timed out'),
      reset: prismaError('P1017', 'Server has closed the connection.'),
      answersOverHttp: false,
    },
  },
  {
    name: 'Drizzle, embedded',
    packages: ['better-sqlite3', 'bun-sqlite', 'durable-sqlite', 'expo-sqlite', 'op-sqlite', 'sql-js', 'pglite'].map(
      (driver) => `drizzle-orm/${driver}`,
    ),
    checked: '0.45.4',
    ...drizzleBase,
    failures: embedded,
  },
  {
    name: 'Drizzle',
    packages: ['drizzle-orm'],
    checked: '0.45.4',
    ...drizzleBase,
    shapes: drizzle,
    failures: {
      ...wrapping((cause) => throws('Error', 'Failed query', { cause }, 'DrizzleQueryError')),
      // Earlier releases let the driver's error through.
      otherResets: [driverFailures.reset!, ...driverFailures.otherResets!],
    },
  },
  {
    name: 'Knex',
    packages: ['knex'],
    checked: '3.3.0',
    calls: [
      ...builders(
        converges('{onConflict,upsert}', idsIn('{insert,upsert}:0')),
        inserts('insert', idsIn('insert:0')),
        inserts('batchInsert', idsIn('batchInsert:1')),
        inserts('{increment,decrement}'),
      ),
      { match: 'raw', effect: 'sql' },
    ],
    table: ['{into,table,from,batchInsert,default(),knex(),Knex}:0'],
    transactions: 'transaction',
    failuresWhen: embeddedBy('{default,knex}:0.client'),
    failures: { ...driverFailures, timeout: throws('KnexTimeoutError', 'Defined query timeout exceeded') },
  },
  {
    name: 'Kysely',
    packages: ['kysely'],
    checked: '0.29.10',
    calls: kysely,
    shapes: kysely,
    table: ['{insertInto,replaceInto,mergeInto,updateTable}:0'],
    transactions: 'transaction().{,*().,*().*().}execute',
    failures: driverFailures,
    failuresWhen: embeddedBy('Kysely:0.dialect'),
  },
  {
    name: 'TypeORM',
    packages: ['typeorm'],
    checked: '1.1.4',
    calls: [
      { match: 'create', effect: 'harmless' },
      // An entity manager takes the entity's class before the row.
      { ...inserts('insert', idsIn('-1')), needs: '0' },
      inserts('{increment,decrement}'),
      { match: 'query', effect: 'sql' },
    ],
    table: ['getRepository:0'],
    transactions: 'transaction',
    failures: wrapping((driverError) =>
      throws('QueryFailedError', driverError.message, { ...driverError, driverError }, 'TypeORMError'),
    ),
    failuresWhen: embeddedBy('DataSource:0.type'),
  },
  {
    name: 'Sequelize',
    packages: ['sequelize', 'sequelize-typescript', '@sequelize/core'],
    checked: '6.37.8',
    calls: [
      { ...converges('bulkCreate', idsIn('0')), needs: '1.{ignoreDuplicates,updateOnDuplicate}' },
      inserts('{create,bulkCreate}', idsIn('0')),
      inserts('{increment,decrement}'),
      converges('upsert', idsIn('0')),
      { match: '{findOrCreate,findCreateFind}', effect: 'claim' },
      { match: 'query', effect: 'sql' },
    ],
    table: ['define:0'],
    transactions: 'transaction',
    failures: wrapping((parent) =>
      throws('SequelizeDatabaseError', parent.message, { parent, original: parent }, 'DatabaseError', 'BaseError'),
    ),
    failuresWhen: embeddedBy('Sequelize:*.dialect'),
  },
  {
    name: 'SQL drivers',
    packages: ['pg', 'mysql2', 'postgres'],
    checked: '8.23.1',
    calls: [{ match: '{query,execute,unsafe,^default()}', effect: 'sql' }],
    shapes: [{ match: '{query,execute,sql,$executeRaw*,$queryRaw*}', effect: 'sql' }],
    failures: driverFailures,
  },
  {
    name: 'MongoDB',
    packages: ['mongodb'],
    checked: '7.10.1',
    calls: mongo,
    shapes: mongo,
    table: ['collection:0'],
    failures: mongoFailures,
  },
  {
    name: 'Mongoose',
    packages: ['mongoose'],
    checked: '9.13.6',
    // Unlike the driver, Mongoose copies what it is given.
    calls: [inserts('{create,insertOne,insertMany}', DOCUMENT_IDS), ...mongoUpdates],
    failures: mongoFailures,
  },
  {
    name: 'Firestore',
    packages: ['@google-cloud/firestore', 'firebase-admin'],
    calls: [inserts('collection().add'), converges('doc().{create,set}', ['doc:0'])],
  },
  {
    name: 'Supabase',
    packages: ['@supabase/postgrest-js', '@supabase/supabase-js', '@supabase/ssr'],
    checked: '2.120.1',
    calls: supabase,
    shapes: supabase,
    table: ['from:0'],
    failuresWhen: {
      needs: 'throwOnError:',
      failures: { ...overFetch(), answersOverHttp: false },
    },
    failures: {
      timeout: supabaseUnanswered,
      reset: supabaseUnanswered,
      answersOverHttp: false,
      success: { error: null },
    },
  },
  {
    name: 'Redis',
    packages: ['ioredis', 'redis', '@redis/client'],
    checked: '6.2.0',
    calls: redis,
    failures: { ...driverFailures, timeout: throws('Error', 'Command timed out') },
  },
  {
    name: 'Upstash Redis',
    packages: ['@upstash/redis'],
    checked: '1.41.1',
    calls: redis,
    // Its errors do not hold the status.
    failures: overFetch((status) => throws('UpstashError', statusText(status))),
  },
  {
    name: 'SQLite and PGlite',
    packages: [
      'better-sqlite3',
      'node:sqlite',
      'bun:sqlite',
      'sqlite3',
      'sqlite',
      'expo-sqlite',
      '@electric-sql/pglite',
    ],
    calls: [
      { match: '{prepare,query}().{run,get,all}', effect: 'sql', text: '{prepare,query}:0' },
      { match: '{run,exec,get,all}{,Async,Sync}', effect: 'sql' },
      { match: 'PGlite{(),.create()}.query', effect: 'sql' },
    ],
    failures: embedded,
  },
  {
    name: 'Dexie',
    packages: ['dexie'],
    calls: [inserts('{add,bulkAdd}', idsIn('0')), converges('{put,bulkPut}', idsIn('0'))],
    failures: embedded,
  },
];
