import { readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { replaceFile } from "../../server/machine/build-step.mjs";
import { reportProgress } from "../../server/machine/progress.mjs";

const KEEP_REPLACED_BUILD_MS = 30 * 24 * 60 * 60 * 1000;

/** @satisfies {import("esbuild").BuildOptions} */
const OPTIONS = { bundle: true, format: "esm", platform: "node", target: "node20" };

// Node takes longer to find a package's many files than to run them, so packages are bundled too. These are not:
// they load files of their own at run time, or Belay works without them.
const NOT_BUNDLED = ["next", "pg-native", "msgpackr-extract", "@valkey/*", "@opentelemetry/exporter-*"];
const REQUIRE_FOR_COMMONJS = `import { createRequire as createRequireHere } from "node:module";
const require = createRequireHere(import.meta.url);`;

/**
 * Each build gets a folder of its own, because a running process still loads chunks of the build that it started on.
 * Only the newest is packed.
 * @param {string} root
 * @returns {Promise<void>}
 */
export async function bundleCli(root) {
  reportProgress("Building the command line...");
  const builds = join(root, "dist", "builds");
  const folder = join(builds, String(Date.now()));
  try {
    await build({
      ...OPTIONS,
      absWorkingDir: root,
      entryPoints: ["cli/main.ts"],
      outdir: folder,
      splitting: true,
      // BullMQ resolves to CommonJS otherwise, from which nothing can be left out.
      alias: { bullmq: "bullmq/dist/esm/index.js" },
      external: NOT_BUNDLED,
      banner: { js: REQUIRE_FOR_COMMONJS },
      logLevel: "error",
    });
  } catch (cause) {
    throw new Error("The command line did not build. Fix the error above and try again.", { cause });
  }
  replaceFile(join(root, "dist", "main.js"), `import "./builds/${basename(folder)}/main.js";\n`);
  replaceFile(join(builds, ".npmignore"), `/*\n!/${basename(folder)}\n`);
  removeLongReplaced(builds);
}

/**
 * Lets a script use a TypeScript module of the server.
 * @param {string} root
 * @param {string} path
 * @returns {Promise<any>}
 */
export async function importSource(root, path) {
  const { outputFiles } = await build({
    ...OPTIONS,
    packages: "external",
    absWorkingDir: root,
    entryPoints: [path],
    write: false,
  });
  const file = join(root, "dist", "set-up", `${basename(path, ".ts")}.js`);
  replaceFile(file, outputFiles[0]?.text ?? "");
  return import(pathToFileURL(file).href);
}

/**
 * A build is named after its time, so it was replaced at the time in the next one's name.
 * @param {string} builds
 * @returns {void}
 */
function removeLongReplaced(builds) {
  const names = readdirSync(builds)
    .filter((name) => /^\d+$/.test(name))
    .toSorted();
  for (const [index, name] of names.entries()) {
    if (Date.now() - Number(names[index + 1]) > KEEP_REPLACED_BUILD_MS) rmSync(join(builds, name), { recursive: true });
  }
}
