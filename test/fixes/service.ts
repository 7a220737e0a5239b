import { setTimeout as sleep } from 'node:timers/promises';
import { load } from './load.js';

const MAX_REQUESTS = 60;

const refusal = (status, message) =>
  Object.assign(new Error(message), { status }, status === 402 && { decline_code: 'try_again_later' });

/**
 * A service that stores its answer for each key, as payment providers do. An action is named by its `ref`.
 * It refuses the first request of an action that has `refuse: <status>`, and loses the first `lose` answers (one by default).
 */
function fakeService() {
  const records = [];
  const stored = new Map();
  const refused = new Set();
  const lost = [];
  let requests = 0;

  function decide({ ref, refuse }) {
    if (refuse && !refused.has(ref)) {
      refused.add(ref);
      return refusal(refuse, refuse === 402 ? 'declined' : 'refused');
    }
    return { ok: true, id: records.push(ref) };
  }

  async function accept(payload, key) {
    const body = JSON.stringify(payload);
    const { ref, refuse, lose = 1 } = payload;
    await sleep(3);
    if (++requests > MAX_REQUESTS) return { ok: true, id: 0 };
    const earlier = key === undefined ? undefined : stored.get(String(key));
    if (earlier && earlier.body !== body) throw refusal(422, 'the key was used with another payload');
    const answer = earlier?.answer ?? decide({ ref, refuse });
    stored.set(String(key), { body, answer });
    if (answer instanceof Error) throw answer;
    if (lost.filter((each) => each === ref).length >= lose) return answer;
    lost.push(ref);
    throw Object.assign(new Error('timed out'), { name: 'TimeoutError' });
  }

  const write = (payload, options) => accept(payload, options?.idempotencyKey);
  const fetch = (_, { body, headers }) =>
    accept(JSON.parse(body), new Headers(headers).get('idempotency-key') ?? undefined);
  const deleteTickets = async (ref) => records.splice(0, Infinity, ...records.filter((each) => each !== ref));
  return { records, fetch, api: { createCharge: write, createTicket: write, sendEmail: write, deleteTickets } };
}

/** Runs a program's `main`, or else its `pay` for two orders, and gives the `ref` of each record that it left. */
export async function recordsLeftBy(program) {
  const { records, fetch, api } = fakeService();
  const { main, pay } = await load(program, { globals: { api, fetch } });
  if (main) await main();
  else for (const ref of ['a', 'b']) await pay({ ref, cents: 500, notes: [] });
  return records.toSorted();
}
