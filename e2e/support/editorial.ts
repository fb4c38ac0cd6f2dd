import { spawn } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, until } from "./site";

const EXAMPLE = join(ROOT, "examples", "editorial");
export const SLUG = "the-library-lends-more";

/** The example's own publishing service on a free port, and a copy of the example that names that port. */
export async function openEditorial(site) {
  const service = spawn(process.execPath, [join(EXAMPLE, "publisher.mjs")], {
    env: { PORT: "0" },
    stdio: ["ignore", "pipe", "inherit"],
  });
  let printed = "";
  service.stdout.setEncoding("utf8").on("data", (text) => (printed += text));
  const [, host] = await until(() => /^(\S+)\n/.exec(printed), "the publishing service");
  const directory = mkdtempSync(join(site.folder, "editorial-"));
  cpSync(EXAMPLE, directory, { recursive: true });
  const file = join(directory, "workflow.yaml");
  const contract = readFileSync(file, "utf8").replaceAll("127.0.0.1:4600", host);
  writeFileSync(file, contract);
  return {
    url: `http://${host}`,
    directory,
    contract,
    /** Each as `METHOD PATH STATUS`. */
    requests: () => printed.trimEnd().split("\n").slice(1),
    post: async () => (await fetch(`http://${host}/api/posts/${SLUG}`)).json(),
    stop: () => service.kill(),
  };
}

/** The text of the one file that a patch adds. */
export const addedBy = (patch) =>
  patch.slice(patch.indexOf("\n", patch.indexOf("\n@@") + 1) + 1).replaceAll(/^\+/gm, "");
