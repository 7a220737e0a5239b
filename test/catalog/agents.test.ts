import { describe, expect, it } from 'vitest';
import { agents } from '../../src/knowledge/libraries/agents.js';
import { reported } from '../support/lint.js';

const FRESH = 'no-fresh-key-in-tool';
const FRESH_IN_RETRY = 'no-fresh-key-in-retry';
const UNCHECKED = 'no-retry-without-reconciler';

const refund = (key) => `await stripe.refunds.create({ charge: input.charge }, { idempotencyKey: ${key} });`;
const body = (key) => `async (input, context) => { ${refund(key)} }`;
const retried = (call, options = '{}') => `export const run = (input) => pRetry(() => ${call}, ${options});`;

const program = (source, imports, code) => `
  import Stripe from 'stripe';
  import pRetry from 'p-retry';
  import ${imports} from '${source}';
  const stripe = new Stripe(secret);
  ${code}`;

const mcpClientCases = (isTimeout) => {
  const call = (name, rest) => `new Client(info).callTool({ name: '${name}', ${rest} })`;
  const write = call('create_ticket', 'arguments: { title: input.title }');
  const unless = (test) => `{ shouldRetry: ({ error }) => !(${test}) }`;
  return {
    'a retried tool that writes': [retried(write), UNCHECKED],
    'a retried tool that reads': [retried(call('list_tickets', 'arguments: {}'))],
    'a key in the arguments': [retried(call('create_ticket', 'arguments: { idempotencyKey: input.id }'))],
    'a fresh key in _meta': [
      retried(call('create_ticket', '_meta: { idempotencyKey: crypto.randomUUID() }')),
      FRESH_IN_RETRY,
    ],
    'a filter that stops at its ambiguous errors': [retried(write, unless(isTimeout))],
    'a filter for another library’s errors': [retried(write, unless(`error.code === 'ETIMEDOUT'`)), UNCHECKED],
  };
};

/**
 * `forms` hold `BODY` where the tool's function goes, or `WRITE` for its statement. They leave out the description and
 * the schema, so that none is known by its shape alone. `cases` are code, then the rules that report it.
 */
const LIBRARIES = {
  'Vercel AI SDK': {
    source: 'ai',
    imports: '{ tool, dynamicTool, generateText, streamText, ToolLoopAgent, generateId, createIdGenerator }',
    forms: [
      'tool({ execute: BODY })',
      'dynamicTool({ async execute(input) { WRITE } })',
      'generateText({ tools: { refund: { execute: BODY } } })',
      'streamText({ tools: { refund: { execute: BODY } } })',
      'new ToolLoopAgent({ tools: { refund: { execute: BODY } } })',
    ],
    freshKeys: ['context.toolCallId', 'context.messages.length', 'generateId()', 'createIdGenerator({ size: 8 })()'],
    cases: {
      'a retried model call': [retried(`generateText({ model, headers: { 'Idempotency-Key': generateId() } })`)],
    },
  },
  'OpenAI Agents': {
    source: '@openai/agents',
    imports: '{ tool }',
    forms: ['tool({ execute: BODY })'],
    cases: {
      'the call id, in the third argument': [
        `tool({ async execute(input, context, details) { ${refund('details.toolCall.callId')} } })`,
        FRESH,
      ],
      'a key in the run context': [`tool({ execute: ${body('context.context.refundKey')} })`],
    },
  },
  OpenAI: {
    source: 'openai',
    imports: 'OpenAI, { zodFunction, zodResponsesFunction, standardFunction }',
    forms: [
      'new OpenAI().chat.completions.runTools({ tools: [{ function: { function: BODY } }] })',
      'zodFunction({ function: BODY })',
      'zodResponsesFunction({ function: BODY })',
      'standardFunction({ function: BODY })',
    ],
    cases: {
      'a retried completion': [retried('new OpenAI().chat.completions.create({ messages: input })')],
      'a retried batch': [retried('new OpenAI().batches.create(input.batch)'), UNCHECKED],
      'an event sent to a session': [
        retried('new OpenAI().beta.agents.sessions.events.create(input.id, { events })'),
        UNCHECKED,
      ],
      'an event with a key in its params': [
        retried(`new OpenAI().beta.agents.sessions.events.create(input.id, { events, 'Idempotency-Key': input.key })`),
      ],
      'the key option, which is never sent': [
        retried('new OpenAI().fineTuning.jobs.create({ model }, { idempotencyKey: input.id })'),
        UNCHECKED,
      ],
    },
  },
  Anthropic: {
    source: '@anthropic-ai/sdk',
    imports: 'Anthropic, { betaTool, betaZodTool, betaStandardSchemaTool }',
    forms: [
      'betaZodTool({ run: BODY })',
      'betaTool({ run: BODY })',
      'betaStandardSchemaTool({ run: BODY })',
      'new Anthropic().beta.messages.toolRunner({ tools: [{ run: BODY }] })',
    ],
    freshKeys: ['context.toolUse.id'],
    cases: {
      'a retried message': [retried('new Anthropic().messages.create({ messages: input })')],
      'a retried batch': [retried('new Anthropic().messages.batches.create({ requests: input })'), UNCHECKED],
    },
  },
  'TanStack AI': {
    source: '@tanstack/ai',
    imports: '{ toolDefinition }',
    forms: ['toolDefinition(config).server(BODY)', 'const shared = toolDefinition(config); shared.client(BODY)'],
    freshKeys: ['context.toolCallId'],
  },
  'Claude Agent SDK': {
    source: '@anthropic-ai/claude-agent-sdk',
    imports: '{ tool as define, createSdkMcpServer }',
    forms: ['define(name, description, shape, BODY, extras)', 'createSdkMcpServer({ tools: [{ handler: BODY }] })'],
  },
  LangChain: {
    source: '@langchain/core/tools',
    imports: '{ tool, DynamicStructuredTool, DynamicTool, StructuredTool }',
    forms: [
      'tool(BODY, fields)',
      'new DynamicStructuredTool({ func: BODY })',
      'new DynamicTool({ func: BODY })',
      'class Refund extends StructuredTool { async _call(input) { WRITE } }',
    ],
    freshKeys: ['context.toolCall.id', 'context.toolCallId'],
    cases: {
      'the thread id alone': [`tool(${body('context.configurable.thread_id')}, fields)`, 'no-shared-key'],
      'the thread id with a business id': [`tool(${body('context.configurable.thread_id + input.charge')}, fields)`],
    },
  },
  'MCP SDK 1': {
    source: '@modelcontextprotocol/sdk/index.js',
    imports: '{ McpServer, Server, Client, CallToolRequestSchema, ReadResourceRequestSchema }',
    forms: [
      `new McpServer(info).tool('refund', BODY)`,
      `new McpServer(info).registerTool('refund', config, BODY)`,
      `new McpServer(info).experimental.tasks.registerToolTask('refund', config, { createTask: BODY })`,
      'new Server(info).setRequestHandler(CallToolRequestSchema, BODY)',
    ],
    freshKeys: ['context.requestId'],
    cases: {
      'another request': [`new Server(info).setRequestHandler(ReadResourceRequestSchema, ${body('Date.now()')})`],
      ...mcpClientCases('error.code === -32001 || error.code === -32000'),
    },
  },
  'MCP SDK 2': {
    source: '@modelcontextprotocol/server',
    imports: `{ Client } from '@modelcontextprotocol/client'; import { McpServer, Server }`,
    forms: [
      `new McpServer(info).registerTool('refund', config, BODY)`,
      `new Server(info).setRequestHandler('tools/call', BODY)`,
    ],
    freshKeys: ['context.mcpReq.id'],
    cases: {
      'another request': [`new Server(info).setRequestHandler('resources/read', ${body('Date.now()')})`],
      ...mcpClientCases(`error.code === 'REQUEST_TIMEOUT' || error.code === 'CONNECTION_CLOSED'`),
    },
  },
  fastmcp: {
    source: 'fastmcp',
    imports: '{ FastMCP }',
    forms: ['new FastMCP(info).addTool({ execute: BODY })', 'new FastMCP(info).addTools([{ execute: BODY }])'],
    freshKeys: ['context.requestId'],
  },
  Mastra: {
    source: '@mastra/core',
    imports: '{ createTool, createStep }',
    forms: ['createTool({ execute: BODY })'],
    freshKeys: ['context.agent.toolCallId'],
    cases: {
      'a step with retries': [`createStep({ retries: 3, execute: ${body('Date.now()')} })`, FRESH_IN_RETRY],
      'a step with a key in its input': [`createStep({ retries: 3, execute: ${body('input.inputData.key')} })`],
      'a step with no retries': [`createStep({ retries: 0, execute: ${body('Date.now()')} })`],
    },
  },
  Genkit: {
    source: 'genkit',
    imports: '{ genkit, tool }',
    forms: ['genkit({}).defineTool(config, BODY)', 'genkit({}).dynamicTool(config, BODY)', 'tool(config, BODY)'],
  },
  LlamaIndex: {
    source: 'llamaindex',
    imports: '{ tool, FunctionTool }',
    forms: [
      'tool(BODY, metadata)',
      'tool({ execute: BODY })',
      'FunctionTool.from(BODY, metadata)',
      'new FunctionTool(BODY, metadata)',
    ],
  },
  'Google ADK': {
    source: '@google/adk',
    imports: '{ FunctionTool, LongRunningFunctionTool, BaseTool }',
    forms: [
      'new FunctionTool({ execute: BODY })',
      'new LongRunningFunctionTool({ execute: BODY })',
      'class Refund extends BaseTool { async runAsync({ args: input }) { WRITE } }',
    ],
    freshKeys: ['context.functionCallId'],
  },
};

it('tests every agent framework of the catalog', () => {
  expect(new Set(Object.keys(LIBRARIES))).toEqual(new Set(agents.map(({ name }) => name)));
});

describe.each(Object.entries(LIBRARIES))('%s', (_, { source, imports, forms = [], freshKeys = [], cases = {} }) => {
  const rulesFor = (code) => reported(program(source, imports, code));
  const rulesForKey = (form, key) => rulesFor(form.replace('BODY', body(key)).replace('WRITE', refund(key)));

  it.each(forms)('finds the tool in %s', (form) => {
    expect(rulesForKey(form, 'crypto.randomUUID()')).toEqual([FRESH]);
    expect(rulesForKey(form, '`refund:${input.charge}`')).toEqual([]);
  });

  it.each(freshKeys)('takes %s for a fresh key', (key) => {
    expect(rulesForKey(forms[0], key)).toEqual([FRESH]);
  });

  it.each(Object.entries(cases))('judges %s', (_, [code, ...rules]) => {
    expect(rulesFor(code)).toEqual(rules);
  });
});
