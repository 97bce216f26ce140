// sdk_server.mjs both|modern|sessions|json PORT: Studio's tools on the official SDK.
// `both` and `modern` are SDK 2, with and without the legacy era. The other two are SDK 1 with
// sessions, answering in events or in JSON. GET /seen lists what it was sent; GET /forget drops
// its sessions.
import { randomUUID, webcrypto } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

globalThis.crypto ??= webcrypto; // Debian 12's Node 18 lacks it, and the SDK needs it

const [kind, port] = process.argv.slice(2);
const seen = [];
const text = { type: "string" };
const tools = [
  { name: "list_connections", properties: { offset: { type: "integer" } } },
  { name: "run_read_query", properties: { connection_id: { ...text, "x-mcp-header": "Connection" }, sql: text } },
].map(({ name, properties }) => ({
  name,
  title: name,
  inputSchema: { type: "object", properties },
  annotations: { readOnlyHint: true },
}));
const connections = [
  { id: "seed:pg", engine: "postgres" },
  { id: "seed:my", engine: "mysql" },
];

// A statement's text chooses what the server does besides echoing it.
async function run(name, args, signal, transport) {
  const offset = args.offset ?? 0;
  const data =
    name === "list_connections"
      ? { connections: [connections[offset]], next_offset: offset ? null : 1 }
      : { rows: [[args.sql]] };
  if (args.sql?.includes("slow")) {
    await new Promise((resolve) => signal.addEventListener("abort", resolve));
    seen.push({ method: "aborted" });
  }
  if (args.sql?.includes("ping")) await transport.ping();
  if (args.sql?.includes("resume")) transport.closeStream();
  return { content: [{ type: "text", text: JSON.stringify(data) }], structuredContent: data };
}

async function statelessHandler() {
  const { McpServer, createMcpHandler, fromJsonSchema } = await import("@modelcontextprotocol/server");
  const { toNodeHandler } = await import("@modelcontextprotocol/node");
  const definitions = tools.map((tool) => ({ ...tool, inputSchema: fromJsonSchema(tool.inputSchema) }));
  const build = () => {
    const server = new McpServer({ name: "sdk", version: "2" });
    for (const { name, ...definition } of definitions)
      server.registerTool(name, definition, (args, context) => run(name, args, context.mcpReq.signal));
    return server;
  };
  return toNodeHandler(createMcpHandler(build, { legacy: kind === "both" ? "stateless" : "reject" }));
}

const sessions = new Map();

async function sessionHandler() {
  const { Server } = await import("@modelcontextprotocol/sdk/server/index.js");
  const { StreamableHTTPServerTransport } = await import("@modelcontextprotocol/sdk/server/streamableHttp.js");
  const types = await import("@modelcontextprotocol/sdk/types.js");
  const events = [];
  const eventStore = {
    storeEvent: async (stream, message) => String(events.push({ stream, message })),
    async replayEventsAfter(id, { send }) {
      const { stream } = events[id - 1];
      for (const [index, event] of events.entries())
        if (index >= id && event.stream === stream) await send(String(index + 1), event.message);
      return stream;
    },
  };
  async function open() {
    const server = new Server({ name: "sdk", version: "1" }, { capabilities: { tools: {} } });
    server.setRequestHandler(types.ListToolsRequestSchema, ({ params }) =>
      params?.cursor ? { tools: [tools[1]] } : { tools: [tools[0]], nextCursor: "second" },
    );
    server.setRequestHandler(types.CallToolRequestSchema, ({ params }, extra) => {
      if (!tools.some((tool) => tool.name === params.name)) throw new types.McpError(-32602, "Tool not found");
      const ping = () => extra.sendRequest({ method: "ping" }, types.EmptyResultSchema);
      return run(params.name, params.arguments, extra.signal, { ping, closeStream: extra.closeSSEStream });
    });
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => sessions.set(id, transport),
      ...(kind === "json" ? { enableJsonResponse: true } : { eventStore, retryInterval: 10 }),
    });
    await server.connect(transport);
    return transport;
  }
  return async (request, response, body) => {
    const id = request.headers["mcp-session-id"];
    const transport = id ? sessions.get(id) : await open();
    if (transport) await transport.handleRequest(request, response, body);
    else response.writeHead(404).end();
  };
}

const handle = await (["both", "modern"].includes(kind) ? statelessHandler() : sessionHandler());
createServer(async (request, response) => {
  if (request.url === "/seen") return response.end(JSON.stringify(seen));
  if (request.url === "/forget") return response.end(String(sessions.clear() ?? (seen.length = 0)));
  if (request.headers.authorization !== `Bearer ${process.env.LIBREDB_MCP_TOKEN}`)
    return response.writeHead(401).end('{"error":"invalid_token","error_description":"No such token"}');
  const body = request.method === "POST" ? await json(request) : undefined;
  seen.push({ method: body ? (body.method ?? "response") : request.method, name: body?.params?.name });
  await handle(request, response, body);
}).listen(Number(port), "127.0.0.1");
