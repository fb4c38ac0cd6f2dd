import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { SHELF } from "@/server/base/shelf";
import type { Journal } from "@/server/journal/journal";
import type { Recorder } from "@/server/journal/lease";
import type { Hook } from "@/server/run/harness";
import type { CommandOutcome } from "@/server/run/values";
import type { Sandbox, SandboxSession } from "@/server/sandbox/sandbox";
import { placeIn, sandboxOptions } from "@/server/verify/setup";
import { layFile, layHarness, makeFolder } from "../shelf/lay";
import { hereLine } from "./here";

export const MAX_REPLY_BYTES: number = 4 * 1024 * 1024;
const OUTPUT_BYTES = 4000;
const INPUT_FILE = "input.json";

interface Supplies {
  journal: Journal;
  sandbox: Sandbox;
  recorder: Recorder;
  folder(): Promise<string>;
}

export interface Answered {
  outcome: CommandOutcome;
  /** Undefined when there was too much. */
  stdout: string | undefined;
}

/**
 * Where a run's hooks run: apart from the agent, which so cannot tamper with them, and with neither the workspace nor
 * a network, so that they can reach nothing which policy keeps from the agent. It opens when the first hook is due.
 */
export class HookSandbox {
  readonly #supplies: Supplies;
  #session: SandboxSession | undefined;

  constructor(supplies: Supplies) {
    this.#supplies = supplies;
  }

  async run({ name, timeoutMs }: Hook, command: string, input: unknown, signal?: AbortSignal): Promise<Answered> {
    const folder = await this.#supplies.folder();
    this.#session ??= await this.#open(folder);
    await layFile(folder, INPUT_FILE, `${JSON.stringify(input)}\n`);
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    const outcome = await this.#session.spawn({
      script: [hereLine(`middleware/${name}`), `exec <"$BELAY_FILES"/${INPUT_FILE}`, command].join("\n"),
      timeoutMs,
      outputLimit: OUTPUT_BYTES,
      signal,
      onStdout(chunk) {
        bytes += chunk.length;
        if (bytes <= MAX_REPLY_BYTES) chunks.push(Buffer.from(chunk));
      },
    });
    return { outcome, stdout: bytes > MAX_REPLY_BYTES ? undefined : Buffer.concat(chunks).toString() };
  }

  async close(): Promise<void> {
    await this.#session?.close();
    this.#session = undefined;
  }

  async #open(folder: string): Promise<SandboxSession> {
    const { journal, sandbox, recorder } = this.#supplies;
    const [place, shelf] = [placeIn(folder), join(folder, SHELF)];
    await mkdir(place.workspace, { recursive: true });
    await makeFolder(shelf);
    await layHarness(folder, journal, recorder.run, ["middleware"]);
    const { hide } = sandboxOptions(recorder, place);
    return sandbox.open({ ...place, hide, shelf, env: {}, network: { hosts: [] } });
  }
}
