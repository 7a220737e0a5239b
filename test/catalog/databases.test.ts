import { describe, expect, it } from 'vitest';
import { databases } from '../../src/knowledge/libraries/databases.js';
import { reported } from '../support/lint.js';
import { project } from '../support/project.js';
import { retried, STRICT, testFamily, UNCHECKED } from './write-table.js';

const UNREAD = `import { db, users } from './unread.js';`;

/** The same calls are known from the library's client, and by their shape from a client that cannot be read. */
const alsoByShape = (setup: string, cases: object) => [setup, UNREAD].map((each) => ({ setup: each, ...cases }));

testFamily(databases, {
  Prisma: alsoByShape(`import { PrismaClient } from '@prisma/client'; const db = new PrismaClient();`, {
    keyed: [
      'db.entry.create({ data: { text«, id: KEY» } })',
      'db.entry.createMany({ data: [{ text«, idempotencyKey: KEY» }] })',
      'db.$executeRawUnsafe("INSERT INTO entries (text) VALUES ($1)", text)',
    ],
    slot: '`data.id`',
    label: 'db.entry.create',
    keyless: [
      'db.account.update({ where: { id }, data: { balance: { decrement: amount } } })',
      'db.account.upsert({ where: { id }, create: { id }, update: { tags: { push: text } } })',
    ],
    addressed: [
      'db.entry.upsert({ where: { id: KEY }, create: { text }, update: { text } })',
      'db.entry.createMany({ data: [{ text«, id: KEY» }], skipDuplicates: true })',
    ],
    safe: [
      'db.account.update({ where: { id }, data: { balance: amount } })',
      'db.account.updateMany({ where: { id, version: 3 }, data: { version: { increment: 1 } } })',
      'db.account.findUnique({ where: { id } })',
    ],
    retriedIf: ['error.code === "P1017"'],
    sparedIf: ['error.code === "P2034"'],
  }),
  'Drizzle, embedded': {
    setup: `import { drizzle } from 'drizzle-orm/better-sqlite3'; import { users } from './unread.js'; const db = drizzle('file');`,
    safe: ['db.insert(users).values({ text })'],
  },
  Drizzle: alsoByShape(
    `import { drizzle } from 'drizzle-orm/node-postgres'; import { users } from './unread.js'; const db = drizzle('url');`,
    {
      keyed: ['db.insert(users).values({ text, owner: { id }«, id: KEY» }).returning()'],
      slot: '`id`',
      label: 'insert into users',
      keyless: [
        'db.update(users).set({ balance: sql`${users.balance} + ${amount}` })',
        'db.update(users).set({ viewCount: sql`view_count + 1` }).where(id)',
        'db.insert(users).values({ id }).onConflictDoUpdate({ set: { hits: sql`${users.hits} + 1` } })',
      ],
      addressed: [
        'db.insert(users).values([{ text«, id: KEY» }]).onConflictDoNothing()',
        'db.insert(users).ignore().values({ text«, id: KEY» })',
      ],
      safe: [
        'db.select().from(users)',
        'db.update(users).set({ text })',
        'db.update(users).set({ total: sql`${users.price} + ${users.tax}` })',
      ],
      retriedIf: ['/terminated/.test(error.cause?.message)', 'error.code === "ECONNRESET"'],
      sparedIf: ['error.cause?.code === "40001"'],
    },
  ),
  Knex: {
    setup: `import knex from 'knex'; const db = knex({});`,
    keyed: [
      'db("users").insert({ text«, id: KEY» })',
      'db.batchInsert("users", [{ text«, id: KEY» }])',
      'db.raw("INSERT INTO users (text) VALUES (?)", [text])',
    ],
    label: 'insert into users',
    keyless: ['db("users").where({ id }).increment("balance", amount)'],
    addressed: [
      'db("users").insert({ text«, id: KEY» }).onConflict().merge()',
      'db("users").upsert({ text«, id: KEY» })',
    ],
    safe: ['db("users").where({ id }).update({ text })'],
    retriedIf: ['error.name === "KnexTimeoutError"'],
  },
  Kysely: alsoByShape(`import { Kysely } from 'kysely'; const db = new Kysely({});`, {
    keyed: ['db.insertInto("users").values({ text«, id: KEY» }).execute()'],
    label: 'insert into users',
    keyless: ['db.updateTable("users").set({ balance: sql`balance - ${amount}` }).execute()'],
    addressed: [
      'db.insertInto("users").values({ text«, id: KEY» }).onConflict((clash) => clash.doNothing()).execute()',
      'db.insertInto("users").ignore().values({ text«, id: KEY» }).execute()',
    ],
    safe: ['db.selectFrom("users").selectAll().execute()', 'db.insertInto("users").values({ text }).compile()'],
  }),
  TypeORM: {
    setup: `import { DataSource } from 'typeorm'; import { Order } from './unread.js';
      const db = new DataSource({}); const orders = db.getRepository(Order);`,
    keyed: [
      'orders.insert({ text«, id: KEY» })',
      'db.manager.insert(Order, { text«, id: KEY» })',
      'db.query("INSERT INTO orders (text) VALUES ($1)", [text])',
    ],
    label: 'insert into Order',
    keyless: ['orders.increment({ id }, "total", amount)'],
    safe: ['orders.create({ text })', 'orders.upsert({ id, text }, ["id"])'],
  },
  Sequelize: {
    setup: `import { Model, Sequelize } from 'sequelize';
      const db = new Sequelize('url'); const Order = db.define('orders', {}); class Account extends Model {}`,
    keyed: ['Order.create({ text«, id: KEY» })', 'Account.bulkCreate([{ text«, id: KEY» }])'],
    label: 'insert into orders',
    keyless: [
      'Account.increment({ balance: amount }, { where: { id } })',
      'db.query("UPDATE accounts SET hits = hits + 1")',
    ],
    addressed: [
      'Order.upsert({ text«, id: KEY» })',
      'Order.bulkCreate([{ text«, id: KEY» }], { ignoreDuplicates: true })',
    ],
    safe: ['Order.findOrCreate({ where: { id } })', 'Order.update({ text }, { where: { id } })'],
    retriedIf: ['error.name === "SequelizeDatabaseError"'],
    sparedIf: ['error.parent?.code === "40001"'],
  },
  'SQL drivers': [
    ...alsoByShape(`import { Pool } from 'pg'; const db = new Pool();`, {
      label: 'insert into users',
      keyed: ['db.query("INSERT INTO users (text«, id») VALUES ($1«, $2»)", [text«, KEY»])'],
      keyless: [
        'db.query("INSERT INTO hits (id, n) VALUES ($1, 1) ON CONFLICT (id) DO UPDATE SET n = hits.n + 1", [id])',
      ],
      safe: ['db.query("SELECT * FROM users WHERE id = $1", [id])'],
      retriedIf: ['/terminated/.test(error.message)'],
      sparedIf: ['error.code === "40P01"'],
    }),
    {
      setup: `import mysql from 'mysql2/promise'; import postgres from 'postgres';
        const pool = mysql.createPool({}), sql = postgres('url');`,
      keyed: [
        'pool.execute("INSERT INTO users (text) VALUES (?)", [text])',
        'sql.unsafe("INSERT INTO users (text) VALUES ($1)", [text])',
      ],
    },
  ],
  MongoDB: alsoByShape(
    `import { MongoClient } from 'mongodb'; const users = new MongoClient('url').db().collection('users');`,
    {
      keyed: ['users.insertOne({ text«, _id: KEY» })', 'users.insertMany([{ text«, _id: KEY» }])'],
      slot: '`_id`',
      keyless: ['users.updateOne({ _id: id }, { $inc: { balance: amount } })'],
      safe: [
        'users.insertOne(text)',
        'users.updateOne({ _id: id }, { $set: { text } }, { upsert: true })',
        'users.updateOne({ _id: id, version: 3 }, { $inc: { version: 1 } })',
        'users.updateOne({ _id: id, applied: { $ne: text } }, { $push: { applied: text } })',
      ],
      retriedIf: ['error.name === "MongoNetworkError"'],
      sparedIf: ['error.code === 112'],
    },
  ),
  Mongoose: {
    setup: `import mongoose from 'mongoose'; const User = mongoose.model('User'); const rows = [{ name: 'a' }];`,
    keyed: ['User.create({ text«, _id: KEY» })', 'User.insertMany(rows)'],
    keyless: ['User.updateOne({ _id: id }, { $push: { notes: text } })'],
    safe: ['User.updateOne({ _id: id }, { $addToSet: { notes: text } })'],
  },
  Firestore: {
    setup: `import { getFirestore } from 'firebase-admin/firestore'; const orders = getFirestore().collection('orders');`,
    keyless: ['orders.add({ text })'],
    addressed: ['orders.doc(KEY).set({ text })', 'orders.doc(KEY).create({ text })'],
  },
  Supabase: [
    ...alsoByShape(`import { createClient } from '@supabase/supabase-js'; const db = createClient('url', 'key');`, {
      resolvesErrors: true,
      keyed: ['db.from("users").insert({ text«, id: KEY» }).select().single()'],
      label: 'insert into users',
      addressed: ['db.from("users").upsert({ text«, id: KEY» })'],
      safe: ['db.from("users").select()', 'db.from("users").update({ text }).eq("id", id)'],
      retriedIf: ['error.message.includes("fetch failed")'],
      sparedIf: ['error.code === "40001"'],
    }),
    {
      setup: UNREAD,
      keyed: ['db.from("users").insert({ text«, id: KEY» }).throwOnError().select()'],
      safe: ['db.from("users").insert({ text })'],
    },
  ],
  'Upstash Redis': {
    setup: `import { Redis } from '@upstash/redis'; const redis = new Redis({ retry: false });`,
    keyless: ['redis.incrby(id, amount)', 'redis.lpush(id, text)'],
    safe: ['redis.set(id, text)'],
    retriedIf: ['error.name === "UpstashError"', 'error instanceof TypeError'],
    sparedIf: ['error.status >= 500'],
  },
  'SQLite and PGlite': {
    setup: `import { Database } from 'bun:sqlite'; import { open } from 'sqlite'; import { PGlite } from '@electric-sql/pglite';
      const [bun, file, pg] = [new Database(), await open({}), new PGlite()];`,
    safe: [
      'bun.query("INSERT INTO users (text) VALUES (?)").run(text)',
      'file.run("INSERT INTO users (text) VALUES (?)", text)',
      'pg.query("INSERT INTO users (text) VALUES ($1)", [text])',
    ],
  },
  Dexie: { setup: `import Dexie from 'dexie'; const db = new Dexie('shop');`, safe: ['db.orders.add({ text })'] },
  Redis: [
    {
      setup: `import Redis from 'ioredis'; const redis = new Redis();`,
      keyless: ['redis.incrby(id, amount)', 'redis.rpush(id, text)', 'redis.xadd(id, "MAXLEN", 9, "*", "text", text)'],
      safe: ['redis.set(id, text)', 'redis.sadd(id, text)', 'redis.xadd(id, "7-0", "text", text)'],
      retriedIf: ['error.message === "Command timed out"'],
    },
    {
      setup: `import { createClient } from 'redis'; const redis = createClient();`,
      keyless: ['redis.hIncrByFloat(id, text, amount)', 'redis.lPush(id, text)', 'redis.xAdd(id, "*", { text })'],
      safe: ['redis.hGetAll(id)'],
    },
    { setup: `import Redis from 'ioredis';`, queue: true, keyless: ['new Redis().publish(id, text)'] },
  ],
});

describe('an embedded database has no ambiguous failure', () => {
  it.each([
    [
      `import { Kysely, SqliteDialect, MysqlDialect } from 'kysely'; const db = new Kysely({ dialect: new KIND({}) });`,
      'db.insertInto("users").values({ text }).execute()',
      'SqliteDialect',
      'MysqlDialect',
    ],
    [
      `import knex from 'knex'; const db = knex({ client: 'KIND' });`,
      'db("users").insert({ text })',
      'better-sqlite3',
      'pg',
    ],
    [
      `import { DataSource } from 'typeorm'; const db = new DataSource({ type: 'KIND' });`,
      'db.getRepository("users").insert({ text })',
      'sqlite',
      'mysql',
    ],
    [
      `import { Sequelize } from 'sequelize'; const db = new Sequelize({ dialect: 'KIND' });`,
      'db.models.User.create({ text })',
      'sqlite',
      'postgres',
    ],
    [
      `import { PrismaClient } from '@prisma/client'; import { KIND } from 'adapter'; const db = new PrismaClient({ adapter: new KIND({}) });`,
      'db.user.create({ data: { text } })',
      'PrismaBetterSqlite3',
      'PrismaPg',
    ],
  ])('%s', (setup, call, embedded, remote) => {
    const rulesWith = (kind) => reported(retried(call, { setup: setup.replaceAll('KIND', kind) }), STRICT);
    expect(rulesWith(embedded)).toEqual([]);
    expect(rulesWith(remote)).toEqual([UNCHECKED]);
  });

  it('so a tool may say that its write failed', () => {
    const tool = (driver) => `import { tool } from 'ai'; import { drizzle } from 'drizzle-orm/${driver}';
      const db = drizzle('url');
      export const note = tool({ async execute({ text }) {
        try { await db.insert(notes).values({ text }); return 'Saved'; } catch { return 'Saving failed'; }
      } });`;
    expect(reported(tool('node-postgres'), STRICT)).toContain('no-timeout-collapse');
    expect(reported(tool('better-sqlite3'), STRICT)).not.toContain('no-timeout-collapse');
  });
});

it('knows a Prisma client wherever it was generated', async () => {
  const { reports } = project({
    'generated/client.ts': `import * as $Class from './internal/class'; export const PrismaClient = $Class.getPrismaClientClass();`,
    'store.ts': `import { PrismaClient } from './generated/client'; export const { account } = new PrismaClient();`,
    'credit.ts': `import pRetry from 'p-retry'; import { account } from './store';
      export const credit = (id) => pRetry(() => account.update({ where: { id }, data: { balance: { increment: 5 } } }));
      export const open = (id) => pRetry(() => account.create({ data: { id } }));`,
  });
  expect(await reports('credit.ts')).toEqual([`credit.ts:2 ${UNCHECKED}`]);
});
