import type { Isolation, Service } from "@/server/contract/contract";
import { isWithin, realPath } from "@/server/sandbox/paths";
import type { Sandbox, SandboxOptions, SandboxSession } from "@/server/sandbox/sandbox";
import { CannotRun } from "../cannot-run";
import { jobOf, startJobs, type Job } from "../services";

export interface IsolatedInput {
  sandbox: Sandbox;
  /** Holds the agent's result. */
  program: SandboxOptions;
  /** Holds trusted files only. */
  driver: SandboxOptions;
  isolation: Isolation;
  services: Service[];
  signal: AbortSignal;
}

/**
 * Starts the program in one sandbox, and gives `use` a second one that can reach its ports and run `belay-program`.
 * Throws `CannotRun` when the program or a service does not start.
 */
export async function withIsolated<Result>(
  { sandbox, program, driver, isolation, services, signal }: IsolatedInput,
  use: (driver: SandboxSession) => Promise<Result>,
): Promise<Result> {
  if (!sandbox.facts.isolated) {
    throw new CannotRun("An isolated check needs a sandbox, and this machine has none. `belay doctor` shows the fix.");
  }
  assertApart(program, driver);
  const ports = [...new Set(isolation.ports)];

  const programSession = await sandbox.open(hiding(program, driver));
  try {
    const driverSession = await sandbox.open(hiding(driver, program));
    try {
      const failure = await driverSession.drive(programSession, ports);
      if (failure) throw new CannotRun(`The program's ports cannot be offered to the check (${failure}).`);
      await startJobs(programSession, [...services.map(jobOf), ...programJobs(isolation)], signal);
      return await use(driverSession);
    } finally {
      await driverSession.close();
    }
  } finally {
    await programSession.close();
  }
}

function programJobs({ start, ready, ports }: Isolation): Job[] {
  if (start === undefined && ready === undefined) return [];
  const accepting = ports.map((port) => `{ : <>/dev/tcp/127.0.0.1/${port} || : <>/dev/tcp/::1/${port}; }`).join(" && ");
  // With no `start` there is only something to wait for, such as a port of a service.
  const run = start ?? "exec sleep infinity";
  return [{ title: "The program", logName: "program.log", run, ready: ready ?? (accepting || undefined) }];
}

function hiding(options: SandboxOptions, other: SandboxOptions): SandboxOptions {
  return { ...options, hide: [...(options.hide ?? []), other.workspace, other.home] };
}

function assertApart(program: SandboxOptions, driver: SandboxOptions): void {
  const folders = ({ workspace, home }: SandboxOptions): string[] =>
    [workspace, home].map((path) => realPath(path) ?? path);
  const shared = folders(program).find((one) =>
    folders(driver).some((other) => isWithin(one, other) || isWithin(other, one)),
  );
  if (shared) throw new Error(`The program and its check must not share ${shared}.`);
}
