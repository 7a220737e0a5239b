import { throws } from '../failures.js';
import type { CallRow, Library } from '../types.js';
import { stainlessFailures } from './sdk-failures.js';

/** The protocol has no field for a key, so one travels in the arguments or in `_meta`. */
const mcpCalls: CallRow[] = [
  { match: 'callTool', effect: 'write', key: ['0.arguments.@key', '0._meta.@key'], namedBy: '0.name' },
];

export const agents: Library[] = [
  {
    name: 'Vercel AI SDK',
    packages: ['ai'],
    checked: '7.1.5',
    tools: [
      { match: '^{tool,dynamicTool}', body: ['0.execute'] },
      { match: '^{generateText,streamText,*Agent}', body: ['0.tools.*.execute'] },
    ],
    turns: [
      { match: '^generateText', body: ['0.tools.*.execute', '0.tools.*.{tool,dynamicTool}().0.execute'] },
      {
        match: '^*Agent().generate',
        body: ['@client:0.tools.*.execute', '@client:0.tools.*.{tool,dynamicTool}().0.execute'],
      },
    ],
    calls: [{ match: '^{generate,stream}{Text,Object}', effect: 'harmless' }],
    generators: [{ match: '^{generateId,createIdGenerator()}' }],
  },
  {
    name: 'OpenAI Agents',
    packages: ['@openai/agents', '@openai/agents-core', '@openai/agents-realtime'],
    checked: '0.20.0',
    tools: [{ match: '^tool', body: ['0.execute'] }],
    turns: [{ match: '{^run,^Runner().run}', body: ['0.Agent().0.tools.*.tool().0.execute'] }],
  },
  {
    name: 'OpenAI',
    packages: ['openai'],
    checked: '7.82.1',
    tools: [
      { match: 'runTools', body: ['0.tools.*.function.function'] },
      { match: '^{zod,standard}{,Responses}Function', body: ['0.function'] },
    ],
    calls: [
      // The `idempotencyKey` request option is accepted, but never sent.
      { match: '{batches,fineTuning.jobs,threads.messages}.create', effect: 'write' },
      { match: 'agents.sessions.events.create', effect: 'write', key: ['1.Idempotency-Key'] },
      { match: 'agents.environments.create', effect: 'keyed', key: ['0.Idempotency-Key'] },
      { match: '{create,parse,stream,generate}', effect: 'harmless' },
    ],
    failures: stainlessFailures('OpenAIError'),
  },
  {
    name: 'Anthropic',
    packages: ['@anthropic-ai/sdk'],
    checked: '1.25.0',
    tools: [
      { match: '^beta{,Zod,StandardSchema}Tool', body: ['0.run'] },
      { match: 'toolRunner', body: ['0.tools.*.run'] },
    ],
    turns: [{ match: 'toolRunner', body: ['0.tools.*.run', '0.tools.*.beta*Tool().0.run'] }],
    calls: [
      { match: 'batches.create', effect: 'write' },
      { match: '{create,parse,stream}', effect: 'harmless' },
    ],
    failures: stainlessFailures('AnthropicError'),
  },
  {
    name: 'TanStack AI',
    packages: ['@tanstack/ai'],
    checked: '1.11.0',
    tools: [{ match: 'toolDefinition().{server,client}', body: ['0'] }],
  },
  {
    name: 'Claude Agent SDK',
    packages: ['@anthropic-ai/claude-agent-sdk'],
    checked: '0.3.358',
    tools: [
      { match: '^tool', body: ['3'] },
      { match: '^createSdkMcpServer', body: ['0.tools.*.handler'] },
    ],
  },
  {
    name: 'LangChain',
    packages: ['@langchain/core', 'langchain'],
    tools: [
      { match: '^tool', body: ['0'] },
      { match: '^{DynamicStructuredTool,DynamicTool}', body: ['0.func'] },
    ],
    toolClasses: { match: '^{StructuredTool,Tool}', method: '_call' },
  },
  {
    name: 'MCP SDK 1',
    packages: ['@modelcontextprotocol/sdk'],
    checked: '1.32.3',
    tools: [
      { match: '{tool,registerTool}', body: ['-1'] },
      { match: 'registerToolTask', body: ['2.createTask'] },
      { match: 'setRequestHandler', body: ['-1'], firstArgument: ['CallToolRequestSchema'] },
    ],
    calls: mcpCalls,
    failures: {
      timeout: throws('McpError', 'MCP error -32001: Request timed out', { code: -32001 }),
      reset: throws('McpError', 'MCP error -32000: Connection closed', { code: -32000 }),
      answersOverHttp: false,
    },
  },
  {
    name: 'MCP SDK 2',
    packages: ['@modelcontextprotocol/server', '@modelcontextprotocol/client'],
    checked: '2.6.0',
    tools: [
      { match: 'registerTool', body: ['2'] },
      { match: 'setRequestHandler', body: ['-1'], firstArgument: ['tools/call'] },
    ],
    calls: mcpCalls,
    failures: {
      timeout: throws('SdkError', 'Request timed out', { code: 'REQUEST_TIMEOUT' }),
      reset: throws('SdkError', 'Connection closed', { code: 'CONNECTION_CLOSED' }),
      answersOverHttp: false,
    },
  },
  {
    name: 'fastmcp',
    packages: ['fastmcp'],
    tools: [
      { match: 'addTool', body: ['0.execute'] },
      { match: 'addTools', body: ['0.*.execute'] },
    ],
  },
  {
    name: 'Mastra',
    packages: ['@mastra/core'],
    tools: [{ match: '^createTool', body: ['0.execute'] }],
  },
  {
    name: 'Genkit',
    packages: ['genkit', '@genkit-ai/ai'],
    tools: [{ match: '{defineTool,dynamicTool,^tool}', body: ['-1'] }],
  },
  {
    name: 'LlamaIndex',
    packages: ['llamaindex', '@llamaindex/core'],
    tools: [{ match: '^{tool,FunctionTool,FunctionTool.from}', body: ['0', '0.execute'] }],
  },
  {
    name: 'Google ADK',
    packages: ['@google/adk'],
    tools: [{ match: '^{FunctionTool,LongRunningFunctionTool}', body: ['0.execute'] }],
    toolClasses: { match: '^BaseTool', method: 'runAsync' },
  },
];
