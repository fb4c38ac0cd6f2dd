import { execFile, spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { promisify } from "node:util";
import { z } from "zod";
import { BelayError, messageOf } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import type { Environment } from "@/server/machine/settings";
import type { RuntimeName } from "../choice";
import { findInFolders, pathFolders } from "../paths";

const ANSWER_WITHIN_MS = 60_000;
/** What the program needs to find its engine and its storage. It gets no key of Belay's. */
const FOR_THE_RUNTIME = /^(PATH|HOME|USER|TMPDIR|DBUS_SESSION_BUS_ADDRESS|(XDG|DOCKER|CONTAINERS?)_\w+)$/;

const inspectionSchema = z.tuple([
  z.object({
    Id: z.string(),
    Config: z
      .object({ Env: z.array(z.string()).nullish(), Volumes: z.record(z.string(), z.unknown()).nullish() })
      .nullish(),
  }),
]);

export interface Image {
  /** Every container starts from this, so a tag that moves changes nothing that was tested. */
  id: string;
  env: Record<string, string>;
}

/** The docker or podman program. */
export class Runtime {
  readonly name: RuntimeName;
  readonly #program: string;
  readonly #env: NodeJS.ProcessEnv;

  constructor(name: RuntimeName, env: Environment) {
    const program = findInFolders(name, pathFolders(env));
    if (!program) throw new BelayError("setup", `${name} is not on PATH. Install it, or change BELAY_SANDBOX.`);
    this.name = name;
    this.#program = program;
    const kept = Object.entries(env).filter(([variable]) => FOR_THE_RUNTIME.test(variable));
    this.#env = Object.fromEntries(kept) as NodeJS.ProcessEnv;
  }

  async inspect(image: string): Promise<Image> {
    const [{ Id, Config }] = await this.#ask("image", "inspect", image)
      .then((text) => inspectionSchema.parse(JSON.parse(text)))
      .catch((error: unknown) => {
        const fix = `Check that ${this.name} works, and run \`${this.name} pull ${image}\`.`;
        throw new BelayError("setup", `${this.name} cannot find the image (${lastLineOf(error)}). ${fix}`);
      });
    const [volume] = Object.keys(Config?.Volumes ?? {});
    if (volume) {
      throw new BelayError(
        "setup",
        `${image} has the volume ${volume}, where commands could write. Use an image with none.`,
      );
    }
    const variables = (Config?.Env ?? []).map((line) => /^([A-Za-z_]\w*)=(.*)$/s.exec(line)?.slice(1));
    return { id: Id, env: Object.fromEntries(variables.filter((pair) => pair !== undefined)) };
  }

  /** Detached, so that Ctrl-C reaches only Belay. */
  start(args: string[]): ChildProcessWithoutNullStreams {
    return spawn(this.#program, args, { cwd: "/", env: this.#env, detached: true });
  }

  /** Resolves once the runtime no longer runs the container. */
  async remove(container: string): Promise<void> {
    // It fails when the container has gone already, so the list decides.
    await Promise.allSettled([this.#ask("rm", "--force", container)]);
    const running = await this.#ask("ps", "--quiet", "--filter", `name=${container}`);
    if (running.trim()) throw new Error(`The container ${container} did not end.`);
  }

  async #ask(...args: string[]): Promise<string> {
    return (await promisify(execFile)(this.#program, args, { env: this.#env, timeout: ANSWER_WITHIN_MS })).stdout;
  }
}

function lastLineOf(error: unknown): string {
  return oneLine(messageOf(error).trim().split("\n").at(-1) ?? "", 300);
}
