import { describe, expect, it } from 'vitest';
import { command, reportIn } from '../audit/run.js';
import { load } from '../fixes/load.js';
import { project } from '../support/project.js';
import { page } from './pages.js';
import { service } from './service.js';

it('the audit prints what its page shows', async () => {
  const { blocks } = page('audit');
  const { root } = project({ 'src/orders.js': blocks('Reading the table')[0] });
  expect((await command(root, ['audit'])).stdout).toBe(blocks('Reading the table', 'text')[0]);
  expect((await reportIn(root)).writes[0]).toEqual(JSON.parse(blocks('Other formats', 'json')[0]));
});

describe('one helper for all tools', () => {
  const [helper, tools] = ['ts', 'js'].map(
    (language) => page('patterns').blocks('One helper for all tools', language)[0],
  );

  async function toolsOver(client) {
    const modules = { ai: { tool: (definition) => definition }, './write-once.js': await load(helper) };
    return (await load(tools, { modules })).toolsFor(client, client);
  }

  it('answers "unknown" to a lost answer, and leaves one record for each action', async () => {
    const { client, records } = service();
    const { refund, escalate } = await toolsOver(client);
    const answers = [];
    for (const returnId of ['a', 'a', 'b']) answers.push(await refund.execute({ returnId, cents: 500 }));
    answers.push(await escalate.execute({ complaintId: 'a', title: 'Late' }));
    expect(answers.map(({ status }) => status)).toEqual(['unknown', 'succeeded', 'succeeded', 'succeeded']);
    expect([...records.keys()]).toEqual(['refund:a', 'refund:b', 'ticket:a']);
  });

  it.each([
    [{ status: 422 }, 'failed'],
    [{ statusCode: 402 }, 'failed'],
    [{ status: 409 }, 'unknown'],
    [{ status: 502 }, 'unknown'],
  ])('answers %j with "%s"', async (fields, status) => {
    const { refund } = await toolsOver({ createRefund: () => Promise.reject(Object.assign(new Error('no'), fields)) });
    expect(await refund.execute({ returnId: 'a', cents: 500 })).toMatchObject({ status });
  });

  it('passes strict from another file, and is audited as protected', async () => {
    const { root, reports } = project({ 'write-once.ts': helper, 'tools.js': tools }, { preset: 'strict' });
    const row = { file: 'tools.js', protection: 'key', repeatedBy: [{ kind: 'tool' }], findings: [] };
    expect(await reports()).toEqual([]);
    expect(await reportIn(root)).toMatchObject({ writes: [row, row], notAnalysed: [] });
  });
});
