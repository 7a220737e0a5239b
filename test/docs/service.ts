import ky from 'ky';
import { timeoutAfterSuccess } from '../../src/testing/index.js';
import { load } from '../fixes/load.js';

/** One store behind every client that the docs use. It keeps one record for each key, and loses its first `times` answers. */
export function service({ times = 1, error = undefined } = {}) {
  const records = new Map();
  const write = timeoutAfterSuccess(
    (record, options) => {
      const key = options?.idempotencyKey ?? Symbol();
      if (!records.has(key)) records.set(key, { id: `id-${records.size}`, ...record });
      return records.get(key);
    },
    { times, error },
  );
  const find = async ({ reference }) => [...records.values()].find((record) => record.reference === reference);
  const client = { createTicket: write, createRefund: write, createPayout: write, findTicket: find, findPayout: find };

  async function fetch(...args) {
    const request = new Request(...args);
    return Response.json(await write(await request.json(), { idempotencyKey: request.headers.get('Idempotency-Key') }));
  }

  return { records, write, client, fetch };
}

/** Runs an example against a service. Stripe and the agent frameworks are stood in for; p-retry is real, and so is ky, over the service's `fetch`. */
export async function loadExample(code, { write, client, fetch }) {
  function Stripe() {
    return { charges: { create: write }, refunds: { create: write } };
  }
  class McpServer {
    registerTool(_, { annotations }, handler) {
      Object.assign(this, { annotations, handler });
    }
  }
  return load(code, {
    modules: {
      ky: { default: { create: (options) => ky.create({ ...options, fetch }) } },
      stripe: { default: Stripe },
      ai: { tool: (definition) => definition },
      '@modelcontextprotocol/sdk/server/mcp.js': { McpServer },
    },
    globals: { fetch, helpdesk: client, setTimeout: (resume) => resume() },
  });
}
