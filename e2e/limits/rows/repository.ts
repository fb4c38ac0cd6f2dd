import { later } from "../clock";
import { keyed, many, page, row, slow, within, x } from "../row";
import { inFolder } from "../scratch";

// What Belay reads from a repository for its agent.

const inRepository = (files, use) =>
  slow((n) =>
    inFolder(files(n), async (folder) => {
      const [{ commitAll, git }, { Repository }, { isolatedGit }, { readTree }] = await Promise.all([
        import("../../support/site"),
        import("@/server/knowledge/repository"),
        import("@/server/workspace/git/command"),
        import("@/server/workspace/git/objects"),
      ]);
      commitAll(folder);
      const objects = { hash: "sha1", context: isolatedGit(`${folder}/.git`) };
      return use(
        new Repository(objects, await readTree(objects, git(folder, "rev-parse", "HEAD^{tree}")), () => true),
        n,
      );
    }),
  );

const instructions = (files, folder = "") =>
  inRepository(files, async (repository) => {
    const { foldersWithInstructions, instructionsOf } = await import("@/server/knowledge/instructions");
    const warnings = [];
    foldersWithInstructions(repository, warnings);
    await instructionsOf(repository, folder, { known: [], warnings });
    return { ok: warnings.length === 0, warnings };
  });

const looked = (files, [path, symbol], isWhole, around = (_, look) => look()) =>
  inRepository(files, async (repository, n) => {
    const { lookAt } = await import("@/server/knowledge/map/look");
    const { ok, output, error } = await around(n, () => lookAt(repository, path, symbol));
    return { ok: ok && isWhole(output, n), error };
  });
const sources = (text) => (n) => keyed(n, (each) => [`f${each}.js`, text]);
const DEFINITION = "export function wanted() {}";
const WANTED = [".", "wanted"];
const isAllRead = (output) => !output.includes("unread");

export const REPOSITORY = [
  ...page("knowledge", "Knowledge", [
    row(
      "A file of instructions, or one that is outlined",
      "knowledge/repository#MAX_TEXT_BYTES",
      "bytes",
      "Left out",
      inRepository(
        (n) => ({ a: x(n) }),
        (repository) => repository.text("a"),
      ),
    ),
    row(
      "Instructions at a repository's root",
      "knowledge/instructions#ROOT_BYTES",
      "bytes",
      "Cut, with a warning",
      instructions((n) => ({ "AGENTS.md": x(n) })),
    ),
    row(
      "Instructions of one folder",
      "knowledge/instructions#FOLDER_BYTES",
      "bytes",
      "Cut, with a warning",
      instructions((n) => ({ "a/AGENTS.md": x(n) }), "a"),
    ),
    row(
      "Folders with instructions",
      "knowledge/instructions#MAX_FOLDERS",
      "",
      "Those nearest the root count",
      instructions((n) => keyed(n, (each) => [`d${each}/AGENTS.md`, "a"])),
    ),
    row(
      "Files that a folder's instructions import",
      "knowledge/instructions#MAX_IMPORTS",
      "",
      "Left out, with a warning",
      instructions((n) => ({
        "CLAUDE.md": many(n, (each) => `@f${each}`).join(" "),
        ...keyed(n, (each) => [`f${each}`, "a"]),
      })),
    ),
    row(
      "Imports within imports",
      "knowledge/instructions#MAX_IMPORT_DEPTH",
      "levels",
      "Left out, with a warning",
      instructions((n) => ({ "CLAUDE.md": "@f0", ...keyed(n, (each) => [`f${each}`, `@f${each + 1}`]) })),
    ),
  ]),
  ...page("map", "Project map", [
    row(
      "Lines of one look",
      "knowledge/map/look#MAX_LINES",
      "",
      "The rest are counted",
      looked(
        (n) => ({ "a.md": "# A\n".repeat(n) }),
        ["a.md"],
        (output) => !output.includes("not shown"),
      ),
    ),
    row(
      "Files of a folder that are outlined",
      "knowledge/map/look#MAX_OUTLINED_IN_FOLDER",
      "",
      "The rest are only named",
      looked(sources(DEFINITION), ["."], (output, n) => output.match(/wanted/g).length === n),
    ),
    row(
      "Definitions that are found for a symbol",
      "knowledge/map/look#MAX_FINDS",
      "",
      "The other files are counted",
      looked(sources(DEFINITION), WANTED, isAllRead),
    ),
    row(
      "Files that are read for a symbol",
      "knowledge/map/look#MAX_CANDIDATES",
      "",
      "The other files are counted",
      looked(sources("wanted();"), WANTED, isAllRead),
    ),
    row(
      "The time for one look",
      "knowledge/map/look#MAX_LOOK_MS",
      "ms",
      "It gives what it has",
      within(
        0.001,
        looked(() => ({ "a.js": DEFINITION }), WANTED, isAllRead, later),
      ),
    ),
    row(
      "Parsing one file",
      "knowledge/map/outline#MAX_PARSE_MS",
      "ms",
      "It has no outline",
      slow(async (n) => {
        const { outlineOf } = await import("@/server/knowledge/map/outline");
        await outlineOf("a.js", "");
        return later(n, () => outlineOf("a.js", DEFINITION.repeat(500)));
      }),
    ),
    row(
      "Definitions in one file",
      "knowledge/map/outline#MAX_DEFINITIONS",
      "",
      "The rest are left out",
      slow(
        async (n) =>
          (await (await import("@/server/knowledge/map/outline")).outlineOf("a.js", `${DEFINITION}\n`.repeat(n)))
            .definitions.length === n,
      ),
    ),
  ]),
];
