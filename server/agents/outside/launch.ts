import { StringDecoder } from "node:string_decoder";
import { quote } from "@/server/sandbox/inside/quote.mjs";
import type { AttachedCommand } from "@/server/sandbox/sandbox";
import type { Desk } from "./desk";
import type { Speech } from "./speech";

interface Launch {
  script: string;
  env: Record<string, string>;
  speech: Speech;
  onStdout(chunk: Buffer): void;
}

/** Starts an agent's process in the sandbox. Its stderr goes to the trace. */
export async function launch(desk: Desk, { script, env, speech, onStdout }: Launch): Promise<AttachedCommand> {
  const exports = Object.entries(env).map(([name, value]) => `export ${name}=${quote(value)}; `);
  const stderr = new StringDecoder();
  const onStderr = (chunk: Buffer): void => speech.add("stderr", stderr.write(chunk));
  desk.dismissed.throwIfAborted();
  return desk.session.attach({ script: exports.join("") + script, onStdout, onStderr });
}
