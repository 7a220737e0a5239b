// Lints the support agent, fixes a copy, and runs both against a helpdesk that acts and then stalls.
import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ESLint } from 'eslint';
import retrySafety from 'eslint-plugin-retry-safety';
import { startTicketServer } from './ticket-server.mjs';

const original = join(import.meta.dirname, 'support-agent');
const agentIn = (folder) => join(folder, 'agent.mjs');

const eslintIn = (cwd, fix = false) =>
  new ESLint({ cwd, fix, overrideConfigFile: true, overrideConfig: retrySafety.configs.recommended });

async function showReports() {
  const eslint = eslintIn(original);
  const formatter = await eslint.loadFormatter();
  console.log(await formatter.format(await eslint.lintFiles('.')));
}

async function fixInto(copy) {
  cpSync(original, copy, { recursive: true });
  await ESLint.outputFixes(await eslintIn(copy, true).lintFiles('.'));

  const [before, after] = [original, copy].map((folder) => readFileSync(agentIn(folder), 'utf8').split('\n'));
  for (const line of before) if (!after.includes(line)) console.log(`- ${line}`);
  for (const line of after) if (!before.includes(line)) console.log(`+ ${line}`);
}

async function runAgent(label, folder) {
  const server = await startTicketServer();
  try {
    const { escalate } = await import(pathToFileURL(agentIn(folder)));
    const reply = await escalate(server.url, 'Parcel never arrived');
    const { requests, tickets } = server;
    console.log(`\n${label}: ${requests} requests, ${tickets.length} ${tickets.length === 1 ? 'ticket' : 'tickets'}`);
    for (const { id, subject, key } of tickets) console.log(`  #${id} ${subject} (key ${key})`);
    console.log(`  The agent says: ${reply}`);
  } finally {
    server.close();
  }
}

const copy = mkdtempSync(join(tmpdir(), 'retry-safety-demo-'));
try {
  console.log('1. Lint the support agent.');
  await showReports();
  console.log('2. Apply the fix to a copy.\n');
  await fixInto(copy);
  console.log('\n3. Escalate one conversation. The helpdesk opens the ticket, and then stalls.');
  await runAgent('Before the fix', original);
  await runAgent('After the fix', copy);
} finally {
  rmSync(copy, { recursive: true });
}
