import { DBOS } from "@dbos-inc/dbos-sdk";
import pg from "pg";
import { replyOf, resultOf, serve } from "./serve.mjs";

const [url] = process.argv.slice(2);

// Plain steps, one checkpoint each, with no queue, tracing or admin server.
const agent = DBOS.registerWorkflow(
  async (turns) => {
    const messages = [];
    for (let turn = 0; turn < turns; turn += 1) {
      const reply = await DBOS.runStep(async () => replyOf(turn), { name: "model" });
      messages.push(reply, await DBOS.runStep(async () => resultOf(reply), { name: "tool" }));
    }
    return messages.length / 2;
  },
  { name: "agent" },
);

const systemDatabasePool = new pg.Pool({ connectionString: url, max: 20 });
DBOS.setConfig({ name: "bench", systemDatabaseUrl: url, systemDatabasePool, runAdminServer: false, logLevel: "error" });
await DBOS.launch();
serve(agent);
