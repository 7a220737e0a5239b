import { describe, expect, it } from 'vitest';
import { project } from '../support/project.js';
import { FRESH_KEY, UNCHECKED } from './sources.js';

const retried = (attempt, before = '') => `import pRetry from 'p-retry'; import { getDesk } from './desk';
  export async function open(body) { ${before} return pRetry(async () => { ${attempt} }); }`;

const deskWith = (member) => `export async function getDesk() { return { ${member} }; }`;
const files = (method) => `files: (body) => fetch('https://kiln.example/tickets', { method: '${method}', body })`;

async function rulesIn(desk, code) {
  const reports = await project({ 'desk.js': desk, 'open.js': code }).reports('open.js');
  return reports.map((report) => report.split(' ')[1]);
}

describe('a client that a helper of another file returns', () => {
  it.each([
    ['POST', [UNCHECKED]],
    ['PUT', []],
  ])('is read when its method is called: %s', async (method, rules) => {
    const code = retried('const desk = await getDesk(); await desk.files(body);');
    expect(await rulesIn(deskWith(files(method)), code)).toEqual(rules);
  });

  it('is followed through members and calls', async () => {
    const desk = deskWith(`queues: { named: () => ({ ${files('POST')} }) }`);
    const code = retried(`const desk = await getDesk(); await desk.queues.named('kiln').files(body);`);
    expect(await rulesIn(desk, code)).toEqual([UNCHECKED]);
  });

  const keyed = `export function getDesk() {
    const headers = { 'Idempotency-Key': crypto.randomUUID() };
    return { files: (body) => fetch('https://kiln.example/tickets', { method: 'POST', headers, body }) };
  }`;

  it('has a new key when each attempt asks for a client', async () => {
    expect(await rulesIn(keyed, retried('await getDesk().files(body);'))).toEqual([FRESH_KEY]);
  });

  it('keeps its key when all attempts share it', async () => {
    expect(await rulesIn(keyed, retried('await desk.files(body);', 'const desk = getDesk();'))).toEqual([]);
  });

  it('keeps what was assigned on it', async () => {
    const desk = `export function getDesk() {
      return { key: undefined, files(body) {
        return fetch('https://kiln.example/tickets', { method: 'POST', headers: { 'Idempotency-Key': this.key }, body });
      } };
    }`;
    const attempt = (setup) => retried(`const desk = getDesk(); ${setup} await desk.files(body);`);
    expect(await rulesIn(desk, attempt(''))).toEqual([UNCHECKED]);
    expect(await rulesIn(desk, attempt('desk.key = body.id;'))).toEqual([]);
  });
});
