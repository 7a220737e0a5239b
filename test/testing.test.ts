import { readFileSync } from 'node:fs';
import ts from 'typescript';
import { describe, expect, it, vi } from 'vitest';
import { timeoutAfterSuccess } from '../src/testing/index.js';
import { typeErrorsIn } from './docs/type-errors.js';

const SOURCE = readFileSync(new URL('../src/testing/index.ts', import.meta.url), 'utf8');

const outcomeOf = (call) => call.catch(({ name }) => name);

async function outcomesOf(double, calls) {
  const outcomes = [];
  while (outcomes.length < calls) outcomes.push(await outcomeOf(double()));
  return outcomes;
}

describe('timeoutAfterSuccess', () => {
  it('finishes the action before it rejects with a TimeoutError', async () => {
    const records = [];
    const double = timeoutAfterSuccess(async (record) => {
      await new Promise(setImmediate);
      records.push(record);
    });
    const error = await double('ticket').catch((caught) => caught);
    expect(records).toEqual(['ticket']);
    expect(error).toBeInstanceOf(Error);
    expect(error).toMatchObject({ name: 'TimeoutError', code: 'ETIMEDOUT' });
  });

  it.each([
    [undefined, ['TimeoutError', 'done', 'done']],
    [0, ['done', 'done', 'done']],
    [2, ['TimeoutError', 'TimeoutError', 'done']],
    [Infinity, ['TimeoutError', 'TimeoutError', 'TimeoutError']],
  ])('with times %s, gives %j, and counts every run', async (times, outcomes) => {
    const double = timeoutAfterSuccess(() => 'done', { times });
    expect([double.runs, double.timeouts]).toEqual([0, 0]);
    expect(await outcomesOf(double, 3)).toEqual(outcomes);
    expect([double.runs, double.timeouts]).toEqual([3, outcomes.filter((each) => each !== 'done').length]);
  });

  it('keeps `this` and the arguments', async () => {
    const action = vi.fn();
    const service = { create: timeoutAfterSuccess(action) };
    await outcomeOf(service.create('a', 1));
    await service.create();
    expect(action.mock.calls).toEqual([['a', 1], []]);
    for (const context of action.mock.contexts) expect(context).toBe(service);
  });

  const refusal = new RangeError('refused');
  const throwRefusal = () => {
    throw refusal;
  };
  it.each([
    ['thrown', throwRefusal],
    ['rejected', () => Promise.reject(refusal)],
  ])('keeps a real error that is %s, and saves the timeout for a success', async (_, fail) => {
    const double = timeoutAfterSuccess(vi.fn(() => 'done').mockImplementationOnce(fail));
    await expect(double()).rejects.toBe(refusal);
    expect([double.runs, double.timeouts]).toEqual([0, 0]);
    expect(await outcomesOf(double, 2)).toEqual(['TimeoutError', 'done']);
  });

  it('rejects with a given error', async () => {
    await expect(timeoutAfterSuccess(() => {}, { error: refusal })()).rejects.toBe(refusal);
  });

  it('makes an error for each timeout with a given function', async () => {
    let made = 0;
    const double = timeoutAfterSuccess(() => 'done', { times: 2, error: () => ({ name: `error ${++made}` }) });
    expect(await outcomesOf(double, 3)).toEqual(['error 1', 'error 2', 'done']);
  });

  it('times out only the first to succeed of calls that overlap', async () => {
    const double = timeoutAfterSuccess((result) => result);
    const slow = new Promise((resolve) => setImmediate(resolve, 'slow'));
    expect(await Promise.all([double(slow), double('fast')].map(outcomeOf))).toEqual(['slow', 'TimeoutError']);
  });

  it('shares nothing between two doubles of one action', async () => {
    const action = () => 'done';
    await outcomeOf(timeoutAfterSuccess(action)());
    expect(await outcomeOf(timeoutAfterSuccess(action)())).toBe('TimeoutError');
  });

  it('refuses to wrap what is not a function', () => {
    expect(() => timeoutAfterSuccess(Promise.resolve())).toThrow('expected a function to wrap');
  });

  it.each([-1, 1.5, NaN, '2', null])('refuses times of %s', (times) => {
    expect(() => timeoutAfterSuccess(() => {}, { times })).toThrow(`times cannot be ${times}: expected a whole number`);
  });

  it('imports nothing', () => {
    expect(ts.preProcessFile(SOURCE, true, true).importedFiles).toEqual([]);
  });

  it("keeps the action's types", () => {
    const use = `const double = timeoutAfterSuccess(function (this: { tax: number }, cents: number) { return cents + this.tax; });
      const total: Promise<number> = double.call({ tax: 1 }, double.runs);
      double.call({ tax: 1 }, 'cents');
      double.call({ tax: 'none' }, 1);
      double.runs = 0;`;
    expect(typeErrorsIn({ double: SOURCE + use })).toEqual([
      "double: Argument of type 'string' is not assignable to parameter of type 'number'.",
      "double: Type 'string' is not assignable to type 'number'.",
      "double: Cannot assign to 'runs' because it is a read-only property.",
    ]);
  });
});
