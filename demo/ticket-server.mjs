import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/** A helpdesk that honours idempotency keys. It acts on its first request, and then never answers it. */
export async function startTicketServer() {
  const tickets = [];
  let requests = 0;

  const server = createServer(async (request, response) => {
    const { subject } = await json(request);
    const key = request.headers['idempotency-key'];
    let ticket = key && tickets.find((known) => known.key === key);
    if (!ticket) {
      ticket = { id: tickets.length + 1, subject, key };
      tickets.push(ticket);
    }
    requests += 1;
    if (requests > 1) response.end(JSON.stringify(ticket));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    tickets,
    get requests() {
      return requests;
    },
    close() {
      server.close().closeAllConnections();
    },
  };
}
