// A server of the official MCP SDK, for our client to call. `.ci/clients` puts it beside the SDK.
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema } from '@modelcontextprotocol/sdk/types.js';

const server = new Server({ name: 'shouter', version: '1' }, { capabilities: { tools: {}, logging: {} } });
server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
  await server.sendLoggingMessage({ level: 'info', data: 'shouting' });
  await server.ping();
  return { content: [{ type: 'text', text: params.arguments.text.toUpperCase() }] };
});
await server.connect(new StdioServerTransport());
