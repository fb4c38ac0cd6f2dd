import { join, resolve } from "node:path";
import { applyPatch, parsePatch } from "diff";
import { stringify } from "yaml";
import { z } from "zod";
import { BelayError, messageOf } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { withScratch } from "@/server/engine/scratch";
import type { Settings } from "@/server/machine/settings";
import { MAX_REFERENCE_BYTES } from "@/server/run/evals";
import { ANYWHERE } from "@/server/workspace/roots";
import { captureBase } from "@/server/workspace/source";
import { openSnapshotStore } from "@/server/workspace/store";
import { hereDocument, MAKE_VENV, type Imported } from "./imported";

const DEFAULT_SETUP = ".venv/bin/pip install --quiet -e . pytest";
const COMPILED = ["astropy/astropy", "matplotlib/matplotlib", "scikit-learn/scikit-learn"];

/** The data sets hold these lists as JSON text, and some copies as lists. */
const testList = z.preprocess(
  (value) => (typeof value === "string" ? jsonOrNothing(value) : value),
  z.array(z.string()),
);
const instanceSchema = z.object({
  instance_id: z.string().regex(/^\w[\w.-]{0,79}$/),
  repo: z.string().regex(/^\w[\w.-]*\/[\w.-]+$/),
  base_commit: z.string().regex(/^[0-9a-f]{7,64}$/),
  problem_statement: z.string().trim().min(1),
  patch: z.string().optional(),
  test_patch: z.string(),
  FAIL_TO_PASS: testList,
  PASS_TO_PASS: testList,
});
export type Instance = z.infer<typeof instanceSchema>;

/** As SWE-bench grades: by pytest's summary lines, whose test names it cuts at the first space. */
const GRADER = `import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";

const { fix, keep } = JSON.parse(readFileSync(new URL("tests.json", import.meta.url), "utf8"));
const files = new Set([...fix, ...keep].map((name) => name.split("::")[0]).filter((path) => path.endsWith(".py")));
const options = { encoding: "utf8", maxBuffer: 2 ** 28, stdio: ["ignore", "pipe", "inherit"] };
const { stdout } = spawnSync(".venv/bin/python", ["-m", "pytest", "-rA", "-p", "no:cacheprovider", "--color=no", ...files], options);
const short = (name) => name.split(/\\s/)[0];
const lines = [...(stdout ?? "").matchAll(/^(PASSED|XFAIL|FAILED|ERROR) (\\S+)/gm)];
const statuses = new Map(lines.map(([, status, name]) => [name, status]));
const open = [...fix, ...keep].filter((name) => !/^(PASSED|XFAIL)$/.test(statuses.get(short(name))));
for (const name of open) console.log("does not pass:", name);
if (open.length > 0) console.log((stdout ?? "").slice(-4000).replace(/^/gm, "| "));
process.exit(open.length === 0 ? 0 : 1);
`;

/** Reads a JSON list, one JSON object, or JSON Lines. An instance that is there twice counts once. */
export function readInstances(text: string, file: string): Instance[] {
  const whole = jsonOrNothing(text);
  const rows =
    whole === undefined
      ? text
          .split("\n")
          .flatMap((line, index) => (line.trim() ? [{ at: `:${index + 1}`, value: jsonOrNothing(line) }] : []))
      : [whole].flat().map((value, index) => ({ at: `, item ${index + 1},`, value }));
  const instances = rows.map(({ at, value }) => {
    const parsed = instanceSchema.safeParse(value);
    if (parsed.success) return parsed.data;
    const field = parsed.error.issues[0]?.path[0];
    const problem = field === undefined ? "is no JSON object" : `has no valid "${String(field)}"`;
    throw new BelayError("bad_input", `${file}${at} ${problem}. Give SWE-bench instances as JSON or JSON Lines.`);
  });
  return [...new Map(instances.map((each) => [each.instance_id, each])).values()];
}

export async function importInstance(
  settings: Settings,
  instance: Instance,
  { repositories, setup }: { repositories?: string | undefined; setup?: string | undefined },
): Promise<Imported> {
  const { instance_id: name, repo, base_commit: ref, patch } = instance;
  const reasons = [
    !instance.FAIL_TO_PASS.every((test) => /\.py::/.test(test)) &&
      "Its tests are not named as pytest names them, so only the runner and the log parser of its image can grade it.",
    instance.FAIL_TO_PASS.length === 0 && "It names no test that must begin to pass.",
    COMPILED.includes(repo) &&
      setup === undefined &&
      `${repo} is compiled against the libraries that its image pins. --setup can stand in for it.`,
  ].filter((reason) => reason !== false);
  if (reasons.length > 0) return { name, status: "needs_container", reasons };

  const source = repositories ? resolve(repositories, repo.replace("/", "__")) : `https://github.com/${repo}.git`;
  let tests: Map<string, string>;
  try {
    tests = await patchedTests(settings, source, instance);
  } catch (error) {
    if (!(error instanceof BelayError)) throw error;
    return { name, status: "not_imported", reasons: [error.message] };
  }
  const tops = [".swe-bench", ...[...tests.keys()].map((path) => path.split("/")[0]!)];
  const hidden = Object.fromEntries(tops.map((top) => [top, `hidden/${top}`]));
  const contract = {
    name,
    objective: instance.problem_statement.replaceAll("\r\n", "\n"),
    workspace: { source, ref, setup: [...MAKE_VENV, setup ?? DEFAULT_SETUP] },
    // The grader looks only at the tests that the instance names, so it would pass over a planted one.
    acceptance: [
      { name: "the instance's tests", run: "node .swe-bench/grade.mjs", hidden, timeout: "30m", canaries: false },
    ],
    budget: { attempts: 1, minutes: 90 },
  };
  const reference = patch ? `git apply ${hereDocument(patch)}\n` : "";
  // A reference is read as text with LF, which would spoil a patch to a file with CRLF.
  const fits = reference !== "" && Buffer.byteLength(reference) <= MAX_REFERENCE_BYTES && !reference.includes("\r");
  const files = Object.entries({
    "contract.yaml": stringify(contract, { lineWidth: 0 }),
    ...Object.fromEntries([...tests].map(([path, text]) => [`hidden/${path}`, text])),
    "hidden/.swe-bench/grade.mjs": GRADER,
    "hidden/.swe-bench/tests.json": JSON.stringify({ fix: instance.FAIL_TO_PASS, keep: instance.PASS_TO_PASS }),
    ...(fits && { "solution.sh": reference }),
  });
  const notes = [
    "SWE-bench runs it in an image with the Python and the packages of its time. Here it gets this machine's, so prove it first.",
    ...(fits ? [] : ["It has no reference solution that fits, so it cannot be proved."]),
  ];
  return { name, status: "imported", files: new Map(files.map(([path, bytes]) => [path, { bytes }])), notes };
}

/** The files of the test patch as it leaves them. They replace whatever the agent does to those files. */
function patchedTests(settings: Settings, source: string, instance: Instance): Promise<Map<string, string>> {
  const refusal = (cause: string): BelayError => new BelayError("bad_input", `Its test_patch ${oneLine(cause, 200)}`);
  return withScratch(settings, async ({ folder, blobs }) => {
    const access = { way: settings, roots: ANYWHERE };
    const base = await captureBase({ source, ref: instance.base_commit, scratch: folder, blobs, access, exclude: [] });
    const store = await openSnapshotStore({ gitDir: join(folder, "git"), base, checkpoints: [], blobs });
    let patches: ReturnType<typeof parsePatch>;
    try {
      patches = parsePatch(instance.test_patch);
    } catch (error) {
      throw refusal(`cannot be read: ${messageOf(error)}`);
    }
    const files = new Map<string, string>();
    for (const patch of patches) {
      const [from, to] = [patch.oldFileName, patch.newFileName].map((path) => /^[ab]\/(.+)/.exec(path ?? "")?.[1]);
      if (to === undefined) continue;
      if ([to, from ?? to].some((path) => path.split("/").some((part) => ["", ".", ".."].includes(part)))) {
        throw refusal(`names a path outside the repository: ${to}`);
      }
      const before = from === undefined ? undefined : await store.readFile(base.tree, from);
      const after = applyPatch(Buffer.from(before ?? []).toString(), patch);
      if (after === false) throw refusal(`does not apply to ${to} at ${instance.base_commit}.`);
      files.set(to, after);
    }
    return files;
  });
}

function jsonOrNothing(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}
