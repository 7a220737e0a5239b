import { tellsApart } from './check.js';

const RULE = 'no-false-tool-hint';

tellsApart(RULE, {
  'listed tools with one handler': `
      import { Server } from '@modelcontextprotocol/sdk/server/index.js';
      import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
      const server = new Server({});
      server.setRequestHandler(ListToolsRequestSchema, async () => ({
        tools: [
          { name: 'get_ticket', description: 'x', inputSchema, annotations: { readOnlyHint: true } },
    -     { name: 'create_ticket', description: 'x', inputSchema, annotations: { idempotentHint: true } },
    +     { name: 'create_ticket', description: 'x', inputSchema, annotations: { idempotentHint: false } },
        ],
      }));
      server.setRequestHandler(CallToolRequestSchema, async (req) => {
        switch (req.params.name) {
          case 'get_ticket':
            return desk.getTicket(req.params.arguments);
          case 'create_ticket':
            return desk.createTicket(req.params.arguments);
        }
      });`,
});
