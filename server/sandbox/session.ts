import type { Duplex } from "node:stream";
import { BelayError, messageOf } from "@/server/base/errors";
import type { Limits } from "@/server/contract/limits";
import type { CommandOutcome, HostVisit } from "@/server/run/values";
import { attachCommand } from "./attached";
import type { Site } from "./driver";
import { baseEnvironment, proxyEnvironment } from "./environment";
import { COMMAND_PORT } from "./inside/driving.mjs";
import { MAX_SCRIPT_BYTES } from "./inside/frames.mjs";
import { joinStreams } from "./inside/streams.mjs";
import { FILE_BYTES_WHILE_FULL, fileRlimit } from "./limits/backstops";
import { withLimits } from "./limits/breaches";
import { Watcher } from "./limits/watcher";
import type { HostProxy } from "./network/proxy";
import { findInFolders } from "./paths";
import type { Handover } from "./registries/handover";
import type { AttachedCommand, Attachment, Command, Kit, Lacks, SandboxSession } from "./sandbox";
import { SupervisorLink } from "./supervisor-link";

const CANNOT_EXECUTE = 126;

export interface SessionParts {
  site: Site;
  handover: Handover;
  limits: Limits;
  cgroupParent: string | undefined;
  proxy: HostProxy | undefined;
  onLastVisits?: (visits: HostVisit[]) => void;
  /** The contract's variables. Commands get them; the supervisor never does. */
  env: Record<string, string>;
}

interface Supervised {
  link: SupervisorLink;
  watcher: Watcher | undefined;
  env: Record<string, string>;
}

/** The sandbox's program printed `output` instead of starting. */
export class StartFailure extends BelayError {
  readonly output: string;

  constructor(output: string) {
    const line = output.trim().replace(/\s+/g, " ");
    super("setup", `The sandbox did not start (${line}). Run \`belay doctor\` for the fix.`);
    this.output = line;
  }
}

export function systemBash(): string {
  const bash = findInFolders("bash", ["/bin", "/usr/bin", "/usr/local/bin"]);
  if (!bash) throw new BelayError("setup", "Commands need bash, which is missing. Install the system's bash package.");
  return bash;
}

/** Keeps one supervisor running, and starts another when a command has ended it. */
export class Session implements SandboxSession {
  readonly #parts: SessionParts;
  #current: Supervised | undefined;
  #starting: Promise<Supervised> | undefined;
  #closing: Promise<void> | undefined;

  constructor(parts: SessionParts) {
    this.#parts = parts;
  }

  get tempFolder(): string {
    return this.#parts.site.tempFolder;
  }

  get kit(): Kit | undefined {
    return this.#parts.site.kit;
  }

  get lacks(): Lacks {
    return this.#parts.site.lacks ?? {};
  }

  async start(): Promise<void> {
    await this.#supervised();
  }

  async spawn(command: Command): Promise<CommandOutcome> {
    if (this.#closing) throw new Error("This sandbox session is closed.");
    if (command.script.includes("\0")) return refusal("The script holds a NUL byte. Write it as printf '\\0' instead.");
    if (Buffer.byteLength(command.script) > MAX_SCRIPT_BYTES) {
      return refusal(`The script is over ${MAX_SCRIPT_BYTES} bytes. Split it, or put its data in a file.`);
    }
    const { link, env, watcher } = await this.#supervised();
    if (command.signal?.aborted || link.ended) {
      const timedOut = Boolean(command.signal?.aborted);
      return { ...refusal("The command was ended before it began."), exitCode: null, signal: "SIGKILL", timedOut };
    }
    const { programs } = this.#parts.site;
    const shell = command.strict ? [programs?.bash ?? systemBash(), "--norc", "-e", "-o", "pipefail"] : ["/bin/sh"];
    const maxFileBytes = watcher?.isDiskFull ? FILE_BYTES_WHILE_FULL : undefined;
    const mark = link.nextMark;
    watcher?.expect(mark);
    const outcome = await link.run({ ...command, maxFileBytes }, shell, env);
    return watcher ? withLimits(outcome, await watcher.settle(mark), watcher.takeNotes()) : outcome;
  }

  async attach(attachment: Attachment): Promise<AttachedCommand> {
    if (this.#closing) throw new Error("This sandbox session is closed.");
    const { link, env, watcher } = await this.#supervised();
    const mark = link.nextMark;
    watcher?.expect(mark);
    const command = attachCommand(link.attach(env), attachment);
    const ended = command.ended.then(async (ending) => {
      const breach = await watcher?.settle(mark);
      if (breach) attachment.onStderr(Buffer.from(`\n${breach.detail}\n`));
      return ending;
    });
    return { ...command, ended };
  }

  async drive(program: SandboxSession, ports: number[]): Promise<string | undefined> {
    if (!(program instanceof Session)) throw new Error("Only a session that a sandbox opened can be driven.");
    if (ports.length > 0 && this.lacks.loopback) return this.lacks.loopback;
    // Bound to this supervisor: one that replaced it would lack the program and its services.
    const target = await program.#supervised();
    const { link, env } = await this.#supervised();
    const folder = `${this.tempFolder}/.belay`;
    const accept = (port: number, stream: Duplex): void => {
      if (target.link.ended || ![COMMAND_PORT, ...ports].includes(port)) return void stream.destroy();
      joinStreams(stream, port === COMMAND_PORT ? target.link.attach(target.env) : target.link.connect(port));
    };
    env.PATH = `${folder}:${env.PATH}`;
    const node = this.#parts.site.programs?.node ?? process.execPath;
    return (await link.listen({ ports, folder, node }, accept)) || undefined;
  }

  async openDoor(accept: (stream: Duplex) => void): Promise<number> {
    const { site } = this.#parts;
    if (site.openDoor) return site.openDoor(accept);
    const answer = await (await this.#supervised()).link.openDoor(accept);
    if (!/^\d+$/.test(answer)) throw new StartFailure(answer);
    return Number(answer);
  }

  takeHostVisits(): HostVisit[] {
    return this.#parts.proxy?.takeVisits() ?? [];
  }

  takeLimitNotes(): string[] {
    return this.#current?.watcher?.takeNotes() ?? [];
  }

  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #close(): Promise<void> {
    await Promise.allSettled([this.#starting]);
    try {
      await this.#current?.link.end();
    } finally {
      this.#current?.watcher?.stop();
      await this.#parts.proxy?.close();
      await this.#parts.site.dispose();
      const visits = this.takeHostVisits();
      if (visits.length > 0) this.#parts.onLastVisits?.(visits);
    }
  }

  async #supervised(): Promise<Supervised> {
    if (this.#current && !this.#current.link.ended) return this.#current;
    this.#starting ??= this.#launch().finally(() => (this.#starting = undefined));
    return this.#starting;
  }

  async #launch(): Promise<Supervised> {
    const { site, handover, proxy, env, limits, cgroupParent } = this.#parts;
    await this.#current?.link.end();
    this.#current?.watcher?.stop();
    const launched = await site.launch({ handover, limits, proxySocket: await proxy?.listen() });
    const link = new SupervisorLink(launched);
    const ownProxyPort = await link
      .start(proxy?.loopbackTargets ?? [], fileRlimit(limits))
      .catch(async (error: unknown) => {
        await link.end();
        throw new StartFailure(messageOf(error));
      });
    const isOurMark = (mark: number): boolean => link.hasGiven(mark);
    const watcher = await launched
      .watched()
      .then(
        (watched) =>
          watched && new Watcher({ ...watched, limits, cgroupParent, isOurMark, hasEnded: () => link.ended }),
      )
      .catch(async (error: unknown) => {
        await link.end();
        throw new StartFailure(`its limits cannot be held: ${messageOf(error)}`);
      });
    const proxyPort = launched.proxyPort ?? ownProxyPort;
    const proxyEnv = proxyPort === null ? {} : proxyEnvironment(proxyPort);
    this.#current = {
      link,
      watcher,
      env: { ...baseEnvironment(site.home), ...site.env, ...handover.env, ...proxyEnv, ...env },
    };
    // Removed at once, so that a killed Belay leaves nothing in the host's temporary folder.
    if (launched.holdsProxySocket) await proxy?.removeSocket();
    return this.#current;
  }
}

function refusal(output: string): CommandOutcome {
  const outputBytes = Buffer.byteLength(output);
  return { exitCode: CANNOT_EXECUTE, signal: null, timedOut: false, durationMs: 0, output, outputBytes };
}
