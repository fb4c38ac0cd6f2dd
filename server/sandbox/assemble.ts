import { chmod, mkdir } from "node:fs/promises";
import type { Settings } from "@/server/machine/settings";
import { allowsAnything, hostRules } from "@/server/outbound/host-rules";
import type { Driver } from "./driver";
import { checkEnvironment, GIT_CONFIG } from "./environment";
import { lowered, type Holding } from "./limits/ceilings";
import { HostProxy } from "./network/proxy";
import { RegistryDesk } from "./network/registry-desk";
import { isFolder } from "./paths";
import { registryReader } from "./registries/registries";
import type { Sandbox, SandboxOptions, SandboxSession } from "./sandbox";
import { Session } from "./session";

const FIRST_SCRIPT_TIMEOUT_MS = 30_000;

/** Joins a driver to what all kinds share: registries, the proxy, limits and the session. It proves nothing. */
export function sandboxOf(driver: Driver, settings: Settings, { ceilings, cgroupParent }: Holding): Sandbox {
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
