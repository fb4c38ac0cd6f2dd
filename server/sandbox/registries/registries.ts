import { isAbsolute, join } from "node:path";
import type { Environment } from "@/server/machine/settings";
import { allowsAnything } from "@/server/outbound/host-rules";
import { operatorHome, textOf } from "../paths";
import type { NetworkAccess } from "../sandbox";
import { handOverCargo } from "./cargo";
import { Handover } from "./handover";
import { askNpm, handOverNpm, type NpmAnswer } from "./npm";
import { handOverPython } from "./python";

const CERTIFICATE_VARIABLES = [
  "SSL_CERT_FILE",
  "NODE_EXTRA_CA_CERTS",
  "REQUESTS_CA_BUNDLE",
  "CURL_CA_BUNDLE",
  "PIP_CERT",
  "GIT_SSL_CAINFO",
  "CARGO_HTTP_CAINFO",
];
const GO_VARIABLES = ["GOPROXY", "GOSUMDB", "GONOSUMDB", "GONOPROXY", "GOPRIVATE", "GOINSECURE"];

/** Reads what a session may have of the operator's registry settings. npm is asked once, when first needed. */
export function registryReader(env: Environment): (network: NetworkAccess, folder: string) => Promise<Handover> {
  let npm: Promise<NpmAnswer> | undefined;
  return async (network, folder) => {
    const handover = new Handover(folder, network);
    // Cargo files its downloads under the mirror's name, so it needs that name even with no network.
    handOverCargo(handover, env);
    if (!allowsAnything(network)) return handover;

    handOverNpm(handover, env, await (npm ??= askNpm(env)));
    handOverPython(handover, env);
    if (network.registries) handOverGo(handover, env);
    for (const variable of CERTIFICATE_VARIABLES) handover.addCertificates(variable, env[variable]);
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
    if (value) handover.env[name] = handover.addSources(value);
  }
}
