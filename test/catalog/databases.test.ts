import { databases } from '../../src/knowledge/libraries/databases.js';
import { testFamily } from './write-table.js';

const UNREAD = `import { db, users } from './unread.js';`;

/** The same calls are known from the library's client, and by their shape from a client that cannot be read. */
const alsoByShape = (setup: string, cases: object) => [setup, UNREAD].map((each) => ({ setup: each, ...cases }));

testFamily(databases, {
  Prisma: alsoByShape(`import { PrismaClient } from '@prisma/client'; const db = new PrismaClient();`, {
    keyed: [
      'db.entry.create({ data: { text«, id: KEY» } })',
      'db.entry.createMany({ data: [{ text«, idempotencyKey: KEY» }] })',
    ],
    perhapsKeyed: ['db.$executeRawUnsafe("INSERT INTO entries (text) VALUES ($1)", text)'],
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
  Drizzle: alsoByShape(
    `import { drizzle } from 'drizzle-orm/node-postgres'; import { users } from './unread.js'; const db = drizzle('url');`,
    {
      keyed: ['db.insert(users).values({ text, owner: { id }«, id: KEY» }).returning()'],
      addressed: [
        'db.insert(users).values([{ text«, id: KEY» }]).onConflictDoNothing()',
        'db.insert(users).ignore().values({ text«, id: KEY» })',
      ],
      safe: ['db.select().from(users)', 'db.update(users).set({ text })'],
      sparedIf: ['error.cause?.code === "40001"'],
    },
  ),
  Knex: {
    setup: `import knex from 'knex'; const db = knex({});`,
    keyed: ['db("users").insert({ text«, id: KEY» })', 'db.batchInsert("users", [{ text«, id: KEY» }])'],
    perhapsKeyed: ['db.raw("INSERT INTO users (text) VALUES (?)", [text])'],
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
    addressed: [
      'db.insertInto("users").values({ text«, id: KEY» }).onConflict((clash) => clash.doNothing()).execute()',
      'db.insertInto("users").ignore().values({ text«, id: KEY» }).execute()',
    ],
    safe: ['db.selectFrom("users").selectAll().execute()', 'db.insertInto("users").values({ text }).compile()'],
  }),
  TypeORM: {
    setup: `import { DataSource } from 'typeorm'; import { Order } from './unread.js';
      const db = new DataSource({}); const orders = db.getRepository(Order);`,
    keyed: ['orders.insert({ text«, id: KEY» })', 'db.manager.insert(Order, { text«, id: KEY» })'],
    perhapsKeyed: ['db.query("INSERT INTO orders (text) VALUES ($1)", [text])'],
    keyless: ['orders.increment({ id }, "total", amount)'],
    safe: ['orders.create({ text })', 'orders.upsert({ id, text }, ["id"])'],
  },
  'SQL drivers': [
    ...alsoByShape(`import { Pool } from 'pg'; const db = new Pool();`, {
      perhapsKeyed: ['db.query("INSERT INTO users (text«, id») VALUES ($1«, $2»)", [text«, KEY»])'],
      safe: ['db.query("SELECT * FROM users WHERE id = $1", [id])'],
      retriedIf: ['/terminated/.test(error.message)'],
      sparedIf: ['error.code === "40P01"'],
    }),
    {
      setup: `import mysql from 'mysql2/promise'; import postgres from 'postgres';
        const [pool, sql] = [mysql.createPool({}), postgres('url')];`,
      perhapsKeyed: [
        'pool.execute("INSERT INTO users (text) VALUES (?)", [text])',
        'sql.unsafe("INSERT INTO users (text) VALUES ($1)", [text])',
      ],
    },
  ],
  MongoDB: alsoByShape(
    `import { MongoClient } from 'mongodb'; const users = new MongoClient('url').db().collection('users');`,
    {
      keyed: ['users.insertOne({ text«, _id: KEY» })', 'users.insertMany([{ text«, _id: KEY» }])'],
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
  Supabase: alsoByShape(
    `import { createClient } from '@supabase/supabase-js'; const db = createClient('url', 'key');`,
    {
      resolvesErrors: true,
      keyed: ['db.from("users").insert({ text«, id: KEY» }).select().single()'],
      addressed: ['db.from("users").upsert({ text«, id: KEY» })'],
      safe: ['db.from("users").select()', 'db.from("users").update({ text }).eq("id", id)'],
      retriedIf: ['error.message.includes("fetch failed")'],
      sparedIf: ['error.code === "40001"'],
    },
  ),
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
