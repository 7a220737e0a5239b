import { throws } from '../failures.js';
import type { CallRow, Failures, Library, Outcome } from '../types.js';

const ROW_IDS = '{id,_id,@key}';
/** The id of a row, or of the first in a list of rows. */
const idsIn = (row: string): string[] => [`${row}.${ROW_IDS}`, `${row}.0.${ROW_IDS}`];

const inserts = (match: string, key?: string[]): CallRow => ({ match, effect: 'write', stake: 'database', key });
const converges = (match: string, key?: string[]): CallRow => ({ match, effect: 'converges', stake: 'database', key });
const builders = (...rows: CallRow[]): CallRow[] => rows.map((row) => ({ ...row, builder: true }));

const driverFailures: Failures = {
  timeout: throws('Error', 'Query read timeout'),
  reset: throws('Error', 'Connection terminated unexpectedly'),
  answersOverHttp: false,
};

const prismaError = (code: string, message: string): Outcome =>
  throws('PrismaClientKnownRequestError', message, { code });

const prisma: CallRow[] = [
  { ...converges('{createMany,createManyAndReturn}', idsIn('0.data')), needs: '0.skipDuplicates' },
  { ...inserts('*.{create,createMany,createManyAndReturn}', idsIn('0.data')), needs: '0.data' },
  { ...converges('update{,Many,ManyAndReturn}'), needs: '0.where.version' },
  {
    ...inserts('{update{,Many,ManyAndReturn},upsert}'),
    needs: '0.{data,update}.*.{increment,decrement,multiply,divide,push}',
  },
  { ...converges('upsert', [`0.where.${ROW_IDS}`]), needs: '0.where' },
];

const drizzle = builders(
  converges('{onConflictDoNothing,onConflictDoUpdate,onDuplicateKeyUpdate}', idsIn('values:0')),
  converges('insert().ignore', idsIn('values:0')),
  inserts('insert().values', idsIn('values:0')),
  { match: 'select().from', effect: 'read' },
);

const kysely = builders(
  { match: '*().compile', effect: 'harmless' },
  converges('{onConflict,onDuplicateKeyUpdate,*().ignore,orIgnore,orReplace,replaceInto,mergeInto}', idsIn('values:0')),
  inserts('insertInto().values', idsIn('values:0')),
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
  { ...inserts('{insertOne,insertMany}', idsIn('0')), marksArgument: true },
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

export const databases: Library[] = [
  {
    name: 'Prisma',
    packages: ['@prisma/client'],
    calls: [...prisma, { match: '{$executeRaw*,$queryRaw*}', effect: 'sql' }],
    shapes: prisma.map((row) => ({ ...row, match: `{*risma*,db,tx,trx}{,.*}.${row.match}` })),
    failures: {
      timeout: prismaError('P1008', 'Operations timed out'),
      reset: prismaError('P1017', 'Server has closed the connection.'),
      answersOverHttp: false,
    },
  },
  { name: 'Drizzle', packages: ['drizzle-orm'], calls: drizzle, shapes: drizzle, failures: driverFailures },
  {
    name: 'Knex',
    packages: ['knex'],
    calls: [
      ...builders(
        converges('{onConflict,upsert}', idsIn('{insert,upsert}:0')),
        inserts('insert', idsIn('insert:0')),
        inserts('batchInsert', idsIn('batchInsert:1')),
        inserts('{increment,decrement}'),
      ),
      { match: 'raw', effect: 'sql' },
    ],
    failures: { ...driverFailures, timeout: throws('KnexTimeoutError', 'Defined query timeout exceeded') },
  },
  { name: 'Kysely', packages: ['kysely'], calls: kysely, shapes: kysely, failures: driverFailures },
  {
    name: 'TypeORM',
    packages: ['typeorm'],
    calls: [
      { match: 'create', effect: 'harmless' },
      // An entity manager takes the entity's class before the row.
      { ...inserts('insert', idsIn('-1')), needs: '0' },
      inserts('{increment,decrement}'),
      { match: 'query', effect: 'sql' },
    ],
    failures: driverFailures,
  },
  {
    name: 'SQL drivers',
    packages: ['pg', 'mysql2', 'postgres'],
    calls: [{ match: '{query,execute,unsafe,^default()}', effect: 'sql' }],
    shapes: [{ match: '{query,execute,sql,$executeRaw*,$queryRaw*}', effect: 'sql' }],
    failures: driverFailures,
  },
  { name: 'MongoDB', packages: ['mongodb'], calls: mongo, shapes: mongo, failures: mongoFailures },
  {
    name: 'Mongoose',
    packages: ['mongoose'],
    // Unlike the driver, Mongoose copies what it is given.
    calls: [inserts('{create,insertOne,insertMany}', idsIn('0')), ...mongoUpdates],
    failures: mongoFailures,
  },
  {
    name: 'Firestore',
    packages: ['@google-cloud/firestore', 'firebase-admin'],
    calls: [inserts('collection().add'), converges('doc().{create,set}', ['doc:0'])],
  },
  {
    name: 'Supabase',
    packages: ['@supabase/supabase-js', '@supabase/postgrest-js', '@supabase/ssr'],
    calls: supabase,
    shapes: supabase,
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
    calls: [
      inserts('{incr*,decr*,{h,z}{incr,Incr}*,{l,r}{push,Push}{,x,X},append}'),
      // An entry with an id of the caller's is refused the second time.
      { ...inserts('{xadd,xAdd}'), needs: '*', saying: /^\*$/ },
      { match: 'publish', effect: 'write', stake: 'queue' },
      { match: '{set,setnx,setNX,hsetnx,hSetNX,sadd,sAdd}', effect: 'claim' },
      { match: '{hget*,hGet*,sismember,sIsMember}', effect: 'read' },
    ],
    failures: { ...driverFailures, timeout: throws('Error', 'Command timed out') },
  },
];
