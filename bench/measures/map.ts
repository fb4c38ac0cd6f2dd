import { execFile } from "node:child_process";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { appRouter } from "@/server/api/router";
import { operator } from "@/server/auth/caller";
import { findExecutable } from "@/server/machine/program-search";
import { fromCondaForge } from "@/server/machine/testing/conda-forge";
import { inTurns, ms, timed, times, type Figure } from "../figures";
import type { Rig } from "../rig";
import { repositoryOf } from "./checkpoints";

const FILES = Number(process.env.BELAY_BENCH_MAP_FILES ?? 50_000);
const FILES_PER_PACKAGE = 1000;
const run = promisify(execFile);

/** The whole of `map.get`, from the source's path: its commit, policy, secrets, skills and the map. */
export async function projectMap(rig: Rig): Promise<Figure[]> {
  const rg = findExecutable("rg", rig.settings) ?? join(await fromCondaForge("ripgrep"), "rg");
  const packages = Array.from({ length: Math.ceil(FILES / FILES_PER_PACKAGE) }, (_, index) => `package-${index}`);
  const manifests = Object.fromEntries([
    ["package.json", JSON.stringify({ workspaces: ["package-*"], scripts: { test: "node --test" } })],
    ...packages.map((name) => [`${name}/package.json`, JSON.stringify({ name })]),
  ]);
  const source = await repositoryOf(rig, FILES, manifests);
  const api = appRouter.createCaller({ settings: rig.settings, journal: rig.journal, caller: operator() });
  const expectAll = (files: number): void => {
    if (files !== FILES + packages.length + 1) throw new Error(`Found ${files} files.`);
  };
  const map = (): Promise<number> => timed(async () => expectAll((await api.map.get({ source })).map.files));
  const list = async (): Promise<void> => {
    const paths = (await run(rg, ["--files"], { cwd: source, maxBuffer: 2 ** 28 })).stdout.trimEnd().split("\n");
    await Promise.all(
      paths.filter((path) => path.endsWith("package.json")).map((path) => readFile(join(source, path))),
    );
    expectAll(paths.length);
  };
  const { uncached, cached, floor } = await inTurns(5, {
    uncached: () => rm(join(rig.settings.home, "maps"), { recursive: true, force: true }).then(map),
    cached: map,
    floor: () => timed(list),
  });
  const figure = (kind: string, time: number): Omit<Figure, "target" | "met"> => ({
    measure: `Map of ${FILES.toLocaleString("en")} files, ${kind}`,
    belay: ms(time),
    beside: `\`rg --files\` and reading the manifests: ${ms(floor)}`,
    result: times(time / floor),
  });
  return [
    { ...figure("cached", cached), target: "≤ 3 ×", met: cached <= 3 * floor },
    { ...figure("uncached", uncached), target: "none", met: true },
  ];
}
