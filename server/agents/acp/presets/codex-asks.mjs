// Stands between Codex's ACP adapter and Codex, in the sandbox. Codex asks before commands and patches only under the
// approval policy "untrusted", which it takes with a turn and not from its settings, and which no mode of the adapter sends.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const codex = spawn(process.execPath, process.argv.slice(2), { stdio: ["pipe", "inherit", "inherit"] });
codex.on("exit", (code) => process.exit(code ?? 1));
// Its exit says why.
codex.stdin.on("error", () => {});
process.on("SIGTERM", () => codex.kill());

for await (const line of createInterface(process.stdin)) {
  const message = JSON.parse(line);
  if (message.method === "turn/start") message.params.approvalPolicy = "untrusted";
  // Only the turn that names the session has a schema. It would spend on a model of the adapter's choice, so it gets no thread.
  if (message.method === "turn/start" && message.params.outputSchema) message.params.threadId = "";
  codex.stdin.write(`${JSON.stringify(message)}\n`);
}
codex.stdin.end();
