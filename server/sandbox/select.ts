import { chmod, mkdir } from "node:fs/promises";
import { BelayError, messageOf } from "@/server/base/errors";
import type { Limits } from "@/server/contract/limits";
import { ensureProgram } from "@/server/machine/programs";
import type { Settings } from "@/server/machine/settings";
import { bubblewrapDriver } from "./bubblewrap/driver";
import { probe } from "./bubblewrap/probe";
import type { Driver } from "./driver";
import { checkEnvironment, GIT_CONFIG } from "./environment";
import { allowsAnything, hostRules } from "@/server/outbound/host-rules";
import { HostProxy } from "./network/proxy";
import { lowered, readCeilings } from "./limits/ceilings";
import { delegatedCgroup } from "./limits/cgroup";
import { RegistryDesk } from "./network/registry-desk";
import { isFolder } from "./paths";
import { registryReader } from "./registries/registries";
import type { Sandbox, SandboxOptions, SandboxSession } from "./sandbox";
import { Session } from "./session";
import { unsandboxedDriver } from "./unsandboxed";

const FIRST_SCRIPT_TIMEOUT_MS = 30_000;

interface Holding {
  ceilings: Limits;
  cgroupParent: string | undefined;
}

/** The sandbox that really starts on this machine. With none, it refuses unless the operator allowed that. */
export async function selectSandbox(settings: Settings): Promise<Sandbox> {
  const holding = { ceilings: readCeilings(settings.env), cgroupParent: delegatedCgroup(settings.env) };
  try {
    if (process.platform !== "linux") throw new BelayError("setup", "It needs Linux. Run Belay in a Linux machine.");
    const program = await ensureProgram("bubblewrap", settings);
    const sandbox = sandboxOf(bubblewrapDriver(program, settings), settings, holding);
    await probe(sandbox, program);
    return sandbox;
  } catch (error) {
    if (!(error instanceof BelayError)) throw error;
    if (settings.allowUnsandboxed) return sandboxOf(unsandboxedDriver(settings), settings, holding);
    const optOut = "To run commands with no sandbox instead, set BELAY_ALLOW_UNSANDBOXED=1.";
    throw new BelayError("setup", `No sandbox can start. ${messageOf(error)} ${optOut}`, { cause: error });
  }
}

function sandboxOf(driver: Driver, settings: Settings, { ceilings, cgroupParent }: Holding): Sandbox {
  const readRegistries = registryReader(settings.env);

  async function open(options: SandboxOptions): Promise<SandboxSession> {
    const { network, env } = options;
    checkEnvironment(env);
    if (!isFolder(options.workspace)) throw new Error(`The workspace ${options.workspace} is not a folder.`);
    await mkdir(options.home, { recursive: true });
    if (options.kit) {
      await mkdir(options.kit, { recursive: true });
      await chmod(options.kit, 0o755);
    }

    const site = await driver.prepare(options);
    let session: Session | undefined;
    try {
      const handover = await readRegistries(network, site.settingsFolder);
      handover.env.GIT_CONFIG_SYSTEM = handover.addFile("gitconfig", GIT_CONFIG);
      const rules = hostRules(network, [...handover.hosts], settings.allowHosts);
      const proxy = allowsAnything(network)
        ? new HostProxy({ rules, env: settings.env }, new RegistryDesk(handover))
        : undefined;
      const limits = lowered(ceilings, options.limits);
      session = new Session({ site, handover, proxy, onLastVisits: options.onLastVisits, env, limits, cgroupParent });
      await session.start();
      if (site.firstScript) {
        await session.spawn({ script: site.firstScript, timeoutMs: FIRST_SCRIPT_TIMEOUT_MS, outputLimit: 0 });
      }
      return session;
    } catch (error) {
      await (session ? session.close() : site.dispose());
      throw error;
    }
  }

  return { facts: driver.facts, open };
}
