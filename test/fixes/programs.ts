/** The parts that the programs under test are made of. */

export const KEY = '{ idempotencyKey: randomUUID() }';
export const CHARGE = `api.createCharge(order, ${KEY})`;

export const PRELUDE = `import { randomBytes, randomUUID } from 'node:crypto';
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
async function withRetry(task) {
  for (let attempt = 1; ; attempt++) {
    try { return await task(attempt); } catch (error) { if (attempt === 4) throw error; }
  }
}
`;

export const loop = (attempt, recovery = '') => `for (let attempt = 1; ; attempt++) {
  try {
    ${attempt}
  } catch (error) {
    if (attempt === 4) throw error;
    ${recovery}
  }
}`;

export const pay = (body) => `export async function pay(order) {\n${body}\n}\n`;
export const main = (body) => `export async function main() {\n${body}\n}\n`;

/** `pay`, retrying one charge under this key. */
export const keyed = (key, { before = '', inside = '', recovery = '' } = {}) =>
  pay(`${before}\n${loop(`${inside}\nreturn await api.createCharge(order, { idempotencyKey: ${key} });`, recovery)}`);
