import { readSettings } from "@/server/machine/settings";
import { installLocalEmbedder, LOCAL_MODEL } from "@/server/models/local-embedder";
import { EXIT } from "../exit";
import { print, tell } from "../output";

export async function install(): Promise<number> {
  const isNew = await installLocalEmbedder(readSettings(), () =>
    tell(`belay: Downloading ${LOCAL_MODEL} and the libraries that run it...`),
  );
  print(`${LOCAL_MODEL} is ${isNew ? "now" : "already"} installed. Start Belay with BELAY_EMBEDDER=local to use it.`);
  return EXIT.ok;
}
