import { BelayError, messageOf } from "@/server/base/errors";
import { ensureProgram } from "@/server/machine/programs";
import type { Settings } from "@/server/machine/settings";
import { sandboxOf } from "./assemble";
import { bubblewrapDriver } from "./bubblewrap/driver";
import { chooseSandbox, type Choice } from "./choice";
import { containerDriver } from "./container/driver";
import type { Driver } from "./driver";
import { readCeilings, type Holding } from "./limits/ceilings";
import { delegatedCgroup } from "./limits/cgroup";
import type { Sandbox } from "./sandbox";
import { seatbeltDriver } from "./seatbelt/driver";
import { selfTest } from "./self-test/self-test";
import { StartFailure } from "./session";
import { unsandboxedDriver } from "./unsandboxed";

/** The chosen sandbox, once it has proved its isolation on this machine. With none, it refuses unless the operator allowed that. */
export async function selectSandbox(settings: Settings): Promise<Sandbox> {
  const holding = { ceilings: readCeilings(settings.env), cgroupParent: delegatedCgroup(settings.env) };
  const choice = chooseSandbox(settings.env);
  try {
    return await provenSandbox(await driverFor(choice, settings), settings, holding);
  } catch (error) {
    if (!(error instanceof BelayError)) throw error;
    if (settings.allowUnsandboxed) return sandboxOf(unsandboxedDriver(settings), settings, holding);
    const optOut = "To run commands with no sandbox instead, set BELAY_ALLOW_UNSANDBOXED=1.";
    throw new BelayError("setup", `No sandbox can start. ${messageOf(error)} ${optOut}`, { cause: error });
  }
}

async function driverFor(choice: Choice, settings: Settings): Promise<Driver> {
  switch (choice.kind) {
    case "bubblewrap":
      return bubblewrapDriver(await ensureProgram("bubblewrap", settings), settings);
    case "seatbelt":
      return seatbeltDriver(settings);
    case "docker":
    case "podman":
      return containerDriver(choice.kind, choice.image, settings);
  }
}

/** A driver's sandbox, or a refusal that names each part of the self-test that it failed. */
export async function provenSandbox(driver: Driver, settings: Settings, holding: Holding): Promise<Sandbox> {
  const { facts, proofs, explain } = driver;
  const sandbox = sandboxOf(driver, settings, holding);
  const failed = await selfTest(sandbox, proofs).catch((error: unknown) => {
    if (!(error instanceof StartFailure)) throw error;
    throw new BelayError("setup", `${facts.driver} failed (${error.output}). ${explain?.(error.output) ?? ""}`.trim());
  });
  if (failed.length === 0) return sandbox;
  throw new BelayError("setup", `${facts.driver} failed its self-test. ${failed.map(({ fault }) => fault).join(" ")}`);
}
