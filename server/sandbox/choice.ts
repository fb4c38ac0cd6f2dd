import { BelayError } from "@/server/base/errors";
import type { Environment } from "@/server/machine/settings";
import { findInFolders, pathFolders } from "./paths";

const RUNTIMES = ["podman", "docker"] as const;
const NATIVE = ["bubblewrap", "seatbelt"] as const;

export type RuntimeName = (typeof RUNTIMES)[number];
export type Choice = { kind: (typeof NATIVE)[number] } | { kind: RuntimeName; image: string };

/** The one kind to try. Falling back to another would change the commands' tools without a word. */
export function chooseSandbox(env: Environment, platform: NodeJS.Platform = process.platform): Choice {
  const named = env.BELAY_SANDBOX?.trim().toLowerCase() || "auto";
  const image = env.BELAY_SANDBOX_IMAGE?.trim();
  if (named === "auto" && !image) return { kind: platform === "darwin" ? "seatbelt" : "bubblewrap" };

  const native = NATIVE.find((kind) => kind === named);
  if (native && image)
    throw refusal(`BELAY_SANDBOX is ${native}, which uses no image. Unset it or BELAY_SANDBOX_IMAGE.`);
  if (native) return { kind: native };

  const installed = (): RuntimeName => RUNTIMES.find((name) => findInFolders(name, pathFolders(env))) ?? RUNTIMES[0];
  const kind = named === "auto" ? installed() : RUNTIMES.find((name) => name === named);
  if (!kind)
    throw refusal(`BELAY_SANDBOX is ${JSON.stringify(named)}. Use auto, ${[...NATIVE, ...RUNTIMES].join(", ")}.`);
  if (!image || !/^\w[\w.:/@+-]*$/.test(image)) {
    throw refusal(`Set BELAY_SANDBOX_IMAGE to the name of an image for ${kind}, such as node:24-bookworm.`);
  }
  return { kind, image };
}

function refusal(message: string): BelayError {
  return new BelayError("bad_input", message);
}
