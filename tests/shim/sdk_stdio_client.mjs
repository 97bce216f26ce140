// sdk_stdio_client.mjs 1|2 legacy|auto COMMAND...: a session through an official SDK, printed as JSON.
const [major, mode, command, ...args] = process.argv.slice(2);
const { Client } = await import(
  major === "1" ? "@modelcontextprotocol/sdk/client/index.js" : "@modelcontextprotocol/client"
);
const { StdioClientTransport } = await import(
  major === "1" ? "@modelcontextprotocol/sdk/client/stdio.js" : "@modelcontextprotocol/client/stdio"
);

const client = new Client({ name: "tests", version: "1" }, { versionNegotiation: { mode } });
const errors = [];
client.onerror = (error) => errors.push(String(error));
await client.connect(new StdioClientTransport({ command, args, env: process.env }));

function call(name, toolArguments, options) {
  const params = { name, arguments: toolArguments };
  return major === "1" ? client.callTool(params, undefined, options) : client.callTool(params, options);
}

const { tools } = await client.listTools();
const patience = new AbortController();
const progress = [];
const onprogress = (notice) => {
  progress.push(notice.progress);
  patience.abort();
};
const slow = call("execute_sql", { query: "SELECT pg_sleep(20)" }, { signal: patience.signal, onprogress });
const seen = {
  modern: client.getProtocolEra?.() === "modern",
  instructions: client.getInstructions(),
  tools: tools.map((tool) => tool.name),
  rows: await call("execute_sql", { query: "SELECT name FROM people" }),
  refusal: await call("execute_sql", { query: "DELETE FROM people" }),
  structured: await call("run_read_query", { connection_id: "seed:shop", sql: "SELECT name FROM people" }),
  abandoned: await slow.catch(() => true),
  afterwards: await call("execute_sql", { query: "SELECT 6 * 7" }),
};
await client.close();
console.log(JSON.stringify({ ...seen, progress, errors }));
