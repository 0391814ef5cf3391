// Reads {server, calls} on stdin, makes the calls with the TypeScript SDK and prints what came back.
import { readFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const { server, calls } = JSON.parse(readFileSync(0, "utf8"));
const transport = server.url
  ? new StreamableHTTPClientTransport(new URL(server.url), {
      requestInit: { headers: { Authorization: `Bearer ${server.token}` } },
    })
  : new StdioClientTransport(server);
const client = new Client({ name: "independent", version: "1" });
await client.connect(transport);

const { tools } = await client.listTools();
const results = {};
const progress = [];
let runId;
for (const [name, given] of calls) {
  // As a model would, take the run's id from an earlier answer.
  const args = "run_id" in given ? { ...given, run_id: runId } : given;
  const onprogress = (event) => progress.push([name, event.progress]);
  results[name] = await client.callTool({ name, arguments: args }, undefined, { onprogress });
  runId = results[name].content[0].text.match(/^run_id: (.*)$/m)?.[1] ?? runId;
}
await transport.terminateSession?.();
await client.close();
console.log(JSON.stringify({ tools, results, progress }));
