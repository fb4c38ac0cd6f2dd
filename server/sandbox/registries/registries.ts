import { isAbsolute, join } from "node:path";
import type { Environment } from "@/server/machine/settings";
import { allowsAnything, authorityOf, listsHostOf } from "@/server/outbound/host-rules";
import { operatorHome, textOf } from "../paths";
import type { NetworkAccess } from "../sandbox";
import { handOverCargo } from "./cargo";
import { CERTIFICATE_VARIABLES, Handover } from "./handover";
import { askNpm, handOverNpm, handOverNpmCertificates, type NpmAnswer } from "./npm";
import { handOverPipCertificates, handOverPython } from "./python";

const GO_VARIABLES = ["GOPROXY", "GOSUMDB", "GONOSUMDB", "GONOPROXY", "GOPRIVATE", "GOINSECURE"];

/** Reads what a session may have of the operator's registry settings. npm is asked once, when first needed. */
export function registryReader(env: Environment): (network: NetworkAccess, folder: string) => Promise<Handover> {
  let npm: Promise<NpmAnswer> | undefined;
  return async (network, folder) => {
    const handover = new Handover(folder);
    // Cargo files its downloads under the mirror's name, so it needs that name even with no network.
    handOverCargo(handover, env);
    if (!allowsAnything(network)) return handover;

    const answer = await (npm ??= askNpm(env));
    const isOpen = (host: string): boolean =>
      Boolean(network.registries) || listsHostOf(network.hosts, new URL(`http://${host}`));
    const handOvers = [(to: Handover) => handOverNpm(to, env, answer), handOverPython, handOverGo];
    for (const handOver of handOvers) {
      // A tool's settings would only lead it astray in a session that can reach none of its registries.
      const trial = new Handover(folder);
      handOver(trial, env);
      const hosts = [...trial.hosts, ...trial.logins.map(({ registry }) => authorityOf(registry))];
      if (network.registries || hosts.some(isOpen)) handOver(handover, env);
    }
    handover.keepRegistries(isOpen);

    handOverNpmCertificates(handover, env, answer);
    handOverPipCertificates(handover, env);
    for (const variable of CERTIFICATE_VARIABLES) handover.addCertificates(variable, textOf(env[variable]));
    if (env.SSL_CERT_DIR) {
      handover.env.SSL_CERT_DIR = env.SSL_CERT_DIR;
      handover.folders.push(...env.SSL_CERT_DIR.split(":").filter((path) => isAbsolute(path)));
    }
    return handover;
  };
}

function handOverGo(handover: Handover, env: Environment): void {
  const saved = textOf(env.GOENV || join(env.XDG_CONFIG_HOME || join(operatorHome(env), ".config"), "go", "env"));
  for (const name of GO_VARIABLES) {
    const value = env[name] || new RegExp(`^${name}=(.*)$`, "m").exec(saved)?.[1];
    if (value) handover.env[name] = handover.addSources(value, "go");
  }
}
