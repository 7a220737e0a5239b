import { once } from 'node:events';
import http, { createServer } from 'node:http';
import { afterAll, beforeAll, vi } from 'vitest';

const HOST = '127.0.0.1';
const FIRST_TIMEOUT = 100;
const NO_TIMEOUT = 60_000;

/** No client may take a proxy from the environment, which newer versions of Node do for fetch and the global agent. */
export function keepRequestsLocal() {
  const { globalAgent } = http;
  beforeAll(() => {
    for (const name of ['no_proxy', 'NO_PROXY']) vi.stubEnv(name, '*');
    http.globalAgent = new http.Agent();
  });
  afterAll(() => {
    vi.unstubAllEnvs();
    http.globalAgent = globalAgent;
  });
}

/** What the server does to every request after it has recorded the write. */
const FAILURES = {
  stall: () => {},
  reset: (response) => response.socket.resetAndDestroy(),
  504: (response) => response.writeHead(504, { 'Content-Type': 'application/json' }).end('{"error":{}}'),
};

/** The key of each request that reached a failing server while `send` ran. */
async function keysSent(send, failure, timeout) {
  const keys = [];
  const server = createServer((request, response) => {
    request.resume().on('end', () => {
      keys.push(request.headers['idempotency-key']);
      FAILURES[failure](response);
    });
  });
  await once(server.listen(0, HOST), 'listening');
  const { port } = server.address();
  const started = performance.now();
  await Promise.allSettled([send({ host: HOST, port, url: `http://${HOST}:${port}/tickets`, timeout })]);
  const elapsed = performance.now() - started;
  server.close().closeAllConnections();

  // On a busy machine an attempt can time out before it is sent. Where that may have happened, allow more time.
  const mayHaveLostAttempt = keys.length < 2 && elapsed >= (keys.length + 1) * timeout;
  return mayHaveLostAttempt ? keysSent(send, failure, timeout * 2) : keys;
}

/** How many records `send` leaves under each failure, on a server that deduplicates on `Idempotency-Key`. */
export async function recordsLeftBy(send, failures = Object.keys(FAILURES)) {
  const records = {};
  for (const failure of failures) {
    const keys = await keysSent(send, failure, failure === 'stall' ? FIRST_TIMEOUT : NO_TIMEOUT);
    records[failure] = new Set(keys.map((key) => key ?? Symbol())).size;
  }
  return records;
}
