// sdk_client.mjs 1|2 legacy|auto URL SLOW_SQL: uses the endpoint through an official SDK, and prints
// what it saw. It gives up on the slow call at the first line of stdin, and closes at the second.
import { createInterface } from "node:readline";

const [major, mode, url, slowSql] = process.argv.slice(2);
const { Client, StreamableHTTPClientTransport } =
  major === "1"
    ? {
        ...(await import("@modelcontextprotocol/sdk/client/index.js")),
        ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
      }
    : await import("@modelcontextprotocol/client");

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const headers = { Authorization: `Bearer ${process.env.LIBREDB_MCP_TOKEN}` };
const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
const client = new Client({ name: "tests", version: "1" }, { versionNegotiation: { mode } });
const errors = [];
client.onerror = (error) => errors.push(String(error));
await client.connect(transport);

// Once it has listed the tools, the SDK checks each result against the output schema.
const { tools } = await client.listTools();
const call = (name, args, options) => {
  const params = { name, arguments: { connection_id: "seed:shop", ...args } };
  return major === "1" ? client.callTool(params, undefined, options) : client.callTool(params, options);
};
const seen = {
  revision: transport.protocolVersion,
  tools: tools.map((tool) => tool.name),
  connections: await call("list_connections"),
  schema: await call("inspect_schema", { include_indexes: true, include_foreign_keys: true }),
  page: await call("run_read_query", { sql: "SELECT n FROM numbers ORDER BY n", max_rows: 2, offset: 4 }),
  refusal: await call("run_read_query", { sql: "DELETE FROM numbers" }),
};

const patience = new AbortController();
const slow = call("run_read_query", { sql: slowSql, timeout_ms: 30000 }, { signal: patience.signal });
await lines.next();
patience.abort();
await slow.catch(() => {});
await lines.next();
seen.afterwards = await call("run_read_query", { sql: "SELECT 1 AS n" });
await transport.terminateSession();
console.log(JSON.stringify({ ...seen, errors }));
await client.close();
