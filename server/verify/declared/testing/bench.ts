import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { contractOf } from "@/server/contract/testing/contracts";
import { readSettings } from "@/server/machine/settings";
import { selectSandbox } from "@/server/sandbox/select";
import { vaultOver } from "@/server/secrets/vault";
import { sh, startRun, temporaryFolder, writeFiles } from "@/server/workspace/testing/fixtures";
import { saveArtifact } from "../../artifacts";
import { withIsolated } from "../../isolation/isolate";
import { runDeclared } from "../run";

let selected;

/** Runs one acceptance item on real trees and sandboxes. The work is `files` and then `script`, done to `base`. */
export async function verify(
  item,
  {
    base = {},
    files = {},
    script = "",
    services = [],
    env = {},
    author = "operator",
    signal = new AbortController().signal,
  } = {},
) {
  const contract = contractOf(stringify({ objective: "x", workspace: { services }, acceptance: [item] }));
  const work = await startRun(base);
  writeFiles(work.folder, files);
  sh(work.folder, script);
  await work.workspace.checkpoint();
  const { PATH, HOME } = process.env;
  const sandbox = () => (selected ??= selectSandbox(readSettings({ PATH, HOME })));
  const place = () => {
    const folder = temporaryFolder();
    mkdirSync(join(folder, "workspace"));
    return { workspace: join(folder, "workspace"), home: join(folder, "home"), env: {}, network: { hosts: [] } };
  };

  async function withCopy(side, use) {
    const program = place();
    await work.store.materialise(side === "base" ? work.base.tree : work.workspace.tree, program.workspace);
    return use({
      folder: program.workspace,
      async inSandbox(inside) {
        const session = await (await sandbox()).open(program);
        return inside(session).finally(() => session.close());
      },
      async beside(isolation, inside) {
        const driver = place();
        const input = { sandbox: await sandbox(), program, driver, isolation, services, signal };
        return withIsolated(input, (session) => inside(session, driver.workspace));
      },
    });
  }

  const settings = readSettings({ PATH, HOME, ...env });
  const finding = await runDeclared(contract.acceptance.declared[0], {
    settings,
    vault: await vaultOver(settings, { given: new Map(), stored: async () => [], isOperators: author === "operator" }),
    run: { contract, base: work.base, tree: work.workspace.tree, author: { kind: author } },
    store: work.store,
    signal,
    withCopy,
    saveArtifact: (name, bytes) => saveArtifact(work.blobs, name, bytes),
  });
  return { ...finding, said: [finding.status, finding.reason, ...(finding.findings ?? [])].filter(Boolean).join("\n") };
}
