import { linkSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { shell } from "../../../support/scripts";
import { later, taking } from "../../clock";
import { isBase } from "../../commits";
import { unless } from "../../probes";
import { keyed, many, padded, page, refused, row, seenBy, served, slow, x } from "../../row";
import { inFolder } from "../../scratch";

const searched = (files, pattern, isWhole) =>
  slow((n) =>
    inFolder(files(n), async (folder) =>
      isWhole(await (await import("@/server/workspace/files/search")).searchFiles(folder, { pattern: pattern(n) }), n),
    ),
  );
const mayWrite = (path, size) =>
  slow(async (n) => !(await import("@/server/workspace/files/write")).refuseWrite(path(n), size(n)));
const hidden = (files) =>
  slow((n) =>
    inFolder(files(n), async (folder) =>
      (await import("@/server/workspace/hidden-source")).readHiddenSource(folder, "/nowhere"),
    ),
  );

const CHECKPOINT = "The checkpoint is refused, with the path to remove or ignore";

async function* late() {
  yield await sleep(100, Buffer.from("a"));
}

const scanned = (fill, around) =>
  inFolder({}, async (folder) => {
    const [{ OpenFolder }, { scanFolder }] = await Promise.all([
      import("@/server/workspace/disk/open-folder"),
      import("@/server/workspace/disk/scan"),
    ]);
    fill(folder);
    const root = OpenFolder.open(folder);
    return around((options = {}, earlier) => scanFolder(root, "sha1", options, earlier)).finally(() => root.close());
  });

export const WORKSPACE_ROWS = page("workspace", "Workspace", [
  row(
    "One file",
    "workspace/limits#MAX_FILE_BYTES",
    "bytes",
    CHECKPOINT,
    served(async (n, { run }) => {
      const { verdict } = await run([shell(`truncate -s ${n} large`)], { acceptance: { file: "large" } });
      return verdict === "verified";
    }),
  ),
  refused(
    "Files of the base",
    "workspace/limits#MAX_BASE_FILES",
    "",
    slow((n) => isBase(n, 0)),
  ),
  refused(
    "The base",
    "workspace/limits#MAX_BASE_BYTES",
    "bytes",
    slow((n) => isBase(Math.floor(n / 2 ** 20), 2 ** 20, n % 2 ** 20)),
  ),
  row(
    "Files added or changed in one checkpoint",
    "workspace/limits#MAX_CHECKPOINT_FILES",
    "",
    CHECKPOINT,
    slow(async (n) => {
      const { checkAllowance } = await import("@/server/workspace/disk/save");
      const { ALLOWANCE } = await import("@/server/workspace/workspace");
      checkAllowance(new Map(many(n, (each) => [`f${each}`, 0])), ALLOWANCE);
    }),
  ),
  row(
    "Their size, or that of a fetched result",
    "workspace/limits#MAX_CHECKPOINT_BYTES",
    "bytes",
    CHECKPOINT,
    seenBy("server/workspace/workspace.test.ts", "refuses too much by its path"),
  ),
  row(
    "Files of the workspace, without ignored ones",
    "workspace/limits#MAX_WORKSPACE_FILES",
    "",
    CHECKPOINT,
    slow((n) =>
      inFolder({ a: "" }, async (folder) => {
        const { OpenFolder } = await import("@/server/workspace/disk/open-folder");
        const { scanFolder } = await import("@/server/workspace/disk/scan");
        const root = OpenFolder.open(folder);
        try {
          const known = await (
            await import("../../../support/site")
          ).until(async () => {
            const file = (await scanFolder(root, "sha1", {})).get("a");
            return file.stamp && file;
          });
          // The folder lists one unchanged file under every name, as it would hard links.
          const stats = root.stat("a");
          Object.assign(root, { names: () => many(n), stat: (name) => (name.startsWith("n") ? stats : undefined) });
          return (await scanFolder(root, "sha1", {}, { get: () => known })).size === n;
        } finally {
          root.close();
        }
      }),
    ),
  ),
  row(
    "Their size",
    "workspace/limits#MAX_WORKSPACE_BYTES",
    "bytes",
    CHECKPOINT,
    slow((n) =>
      scanned(
        (folder) => {
          writeFileSync(join(folder, "large"), Buffer.alloc(2 ** 23));
          writeFileSync(join(folder, "rest"), x(n % 2 ** 23));
          many(Math.floor(n / 2 ** 23) - 1, (each) => linkSync(join(folder, "large"), join(folder, `f${each}`)));
        },
        async (scan) => {
          // The links count as unchanged since an earlier scan, so that only one is hashed. A file that is too new never does.
          const known = await (
            await import("../../../support/site")
          ).until(async () => {
            const large = (await scan({ only: ["large"] })).get("large");
            return large.stamp && large;
          });
          return scan({}, { get: () => known });
        },
      ),
    ),
  ),
  refused(
    "Hidden files of one contract",
    "workspace/limits#MAX_HIDDEN_FILES",
    "",
    hidden((n) => keyed(n, (each) => [`f${each}`, "a"])),
  ),
  refused(
    "The size of the hidden files",
    "workspace/limits#MAX_HIDDEN_BYTES",
    "bytes",
    hidden((n) => ({ a: "a", b: Buffer.alloc(n - 1) })),
  ),
  refused(
    "Folder depth",
    "workspace/limits#MAX_FOLDER_DEPTH",
    "",
    mayWrite(
      (n) => `${"d/".repeat(n)}a`,
      () => 1,
    ),
  ),
  refused(
    "One `.gitignore`",
    "workspace/limits#MAX_IGNORE_FILE_BYTES",
    "bytes",
    served(async (n, { run }) => {
      const { verdict } = await run([shell(`printf '#%${n - 1}s' '' > .gitignore`)], {
        acceptance: { file: ".gitignore" },
      });
      return verdict === "verified";
    }),
  ),
  row(
    "One git command",
    "workspace/limits#MAX_GIT_MS",
    "ms",
    "It fails",
    slow(async (n) => {
      const { git } = await import("@/server/workspace/git/command");
      return unless(/no result after/, () =>
        taking(n, /streamGit/, () => git({ env: process.env }, ["hash-object", "--stdin"], late())),
      );
    }),
  ),
  row(
    "One scan of the folder",
    "workspace/limits#MAX_SCAN_MS",
    "ms",
    CHECKPOINT,
    slow((n) =>
      scanned(
        (folder) => writeFileSync(join(folder, "a"), "a"),
        (scan) => later(n, scan),
      ),
    ),
  ),
  row(
    "A file tool's output",
    "workspace/files/operation#MAX_OUTPUT_BYTES",
    "bytes",
    "It says that there is more",
    slow((n) =>
      inFolder({ a: `a\n${x(n - 3)}\n` }, async (folder) =>
        (await (await import("@/server/workspace/files/read")).readFile(folder, { path: "a" })).output.includes(
          x(n - 3),
        ),
      ),
    ),
  ),
  refused(
    "A file tool's path",
    "workspace/files/operation#MAX_PATH_BYTES",
    "bytes",
    slow(async (n) => !(await import("@/server/workspace/files/operation")).malformedPath(x(n))),
  ),
  refused(
    "Symlinks on that path",
    "workspace/files/resolve#MAX_SYMLINKS",
    "",
    slow((n) =>
      inFolder({}, async (folder) => {
        many(n, (each) => symlinkSync(`l${each + 1}`, join(folder, `l${each}`)));
        return (await import("@/server/workspace/files/resolve")).resolvePath(folder, "l0");
      }),
    ),
  ),
  refused(
    "A file that `write_file` or `edit_file` changes",
    "workspace/files/write#MAX_WRITE_BYTES",
    "bytes",
    mayWrite(
      () => "a",
      (n) => n,
    ),
  ),
  row(
    "A search",
    "workspace/files/search#MAX_SEARCH_MS",
    "ms",
    "It stops, and says so",
    seenBy("server/workspace/files/search.test.ts", "was stopped"),
  ),
  row(
    "Matches of a search",
    "workspace/files/search#MAX_HITS",
    "",
    "It says that there are more",
    searched(
      (n) => ({ a: "a\n".repeat(n) }),
      () => "a",
      ({ output }) => !output.includes("more matches"),
    ),
  ),
  row(
    "A file that is searched",
    "workspace/files/search#MAX_SEARCHED_FILE_BYTES",
    "bytes",
    "Skipped, and counted",
    searched(
      (n) => ({ a: padded("a\n", n) }),
      () => "a",
      ({ output }) => !output.includes("skipped"),
    ),
  ),
  refused(
    "A search's pattern",
    "workspace/files/search#MAX_PATTERN_CHARACTERS",
    "characters",
    searched(
      () => ({ a: "a" }),
      x,
      ({ ok }) => ok,
    ),
  ),
]);
