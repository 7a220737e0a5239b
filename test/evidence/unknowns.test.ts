import { describe, expect, it } from 'vitest';
import { reported } from '../support/lint.js';
import { pairs, postTo } from './check.js';

const RULE = 'no-retry-on-unknown';

describe('a comparison with "unknown"', () => {
  const program = (word) => `
    async function attempt(desk, ticket) {
      try {
        await desk.createTicket(ticket);
      } catch (error) {
        return { kind: error.status < 500 ? '${word}' : 'unknown' };
      }
    }
    export async function open(desk, ticket) {
      for (let n = 0; n < 3; n++) {
        const problem = await attempt(desk, ticket);
        if (!problem) return;
        if (problem.kind === '${word}') await sleep(1000);
      }
    }`;

  pairs(RULE, program, { 'the kind of an error is no verdict': ['silent', 'rate_limit', 'rejected'] });
});

describe('a look-up whose failure is swallowed', () => {
  const program = (lookup) => `
    export async function answer(chat, id, text) {
      const found = await chat.${lookup}(id).catch(() => null);
      if (!found) await chat.sendMessage(text);
    }`;

  pairs(RULE, program, { 'fetching a message is no check for it': ['strict', 'getMessage', 'findMessage'] });

  const asking = ([path, made]) => `
    export async function connect(id, body) {
      const answer = await fetch('https://kiln.example${path}');
      if (answer.ok) return;
      await ${postTo(made)};
    }`;

  pairs(RULE, asking, {
    'a thing that is not known to pile up': ['strict', ['/ovens?name=a', '/ovens'], ['/tasks?name=a', '/tasks']],
  });

  const existing = (path) => `
    const exists = async (id) => (await fetch('https://kiln.example${path}')).ok;
    export async function file(id, body) {
      if (!(await exists(id))) await ${postTo('/tickets')};
    }`;

  pairs(RULE, existing, { 'a path says more than its helper’s name': ['strict', '/grants', '/tickets'] });

  const noticing = (place) => `
    export async function store(vault, mailer, id, text) {
      try {
        if (await vault.folderExists(id)) return;
      } catch {
        ${place === 'handler' ? 'await mailer.sendEmail(text);' : ''}
      }
      ${place === 'after' ? 'await mailer.sendEmail(text);' : ''}
    }`;

  pairs(RULE, noticing, { 'a message from the handler is a notice': ['strict', 'handler', 'after'] });
});

describe('a look-up that is made only where it can be', () => {
  const retrying = (check) => `
    export async function open(desk, ticket) {
      for (let n = 0; n < 3; n++) {
        try {
          return await desk.createTicket(ticket);
        } catch {
          ${check}
        }
      }
    }`;

  describe.each([
    'if (ticket.ref) { const found = await FIND; if (found) return found; }',
    'const found = ticket.ref && (await FIND); if (found) return found;',
    'const found = ticket.ref ? await FIND : null; if (found) return found;',
  ])('%s', (check) => {
    it('is a check', () => {
      expect(reported(retrying(check.replace('FIND', 'desk.findTicket(ticket.ref)')))).toEqual([]);
    });

    it('is not, where its failure is swallowed', () => {
      const swallowing = check.replace('FIND', 'desk.findTicket(ticket.ref).catch(() => null)');
      expect(reported(retrying(swallowing))).toEqual([RULE]);
    });
  });
});
