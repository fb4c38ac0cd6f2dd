import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { basename, join, posix } from "node:path";
import { parse as parseToml } from "smol-toml";
import { stringify } from "yaml";
import { decodeLeniently, plainText } from "@/server/base/decode";
import { BelayError, messageOf } from "@/server/base/errors";
import { listOf, tableOf, valueAt } from "@/server/base/tables";
import { oneLine } from "@/server/base/visible";
import type { Settings } from "@/server/machine/settings";
import { MAX_REFERENCE_BYTES } from "@/server/run/evals";
import { entriesOf, isFile, isFolder, isWithin, orNothing, realPath } from "@/server/sandbox/paths";
import { WORKSPACE } from "@/server/sandbox/view";
import { readHiddenSource } from "@/server/workspace/hidden-source";
import type { LooseFile } from "@/server/workspace/loose-files";
import { readDockerfile, readTestScript, type Environment } from "./harbor-environment";
import { hereDocument, MAKE_VENV, shellWord, type Imported } from "./imported";

const TESTS = ".harbor-tests";
const DEFAULT_SECONDS = 600;
const SYSTEM_PATH = /(?<![\w./~$}-])\/(etc|var|opt|root|home|srv|data|mnt|output|results)(\/[\w.-]+)+/;

/** Harbor reads reward.json before reward.txt. A case passes only with full marks. */
const READ_REWARD = `import { existsSync, readFileSync } from "node:fs";

const file = ["json", "txt"].map((kind) => "/tmp/logs/verifier/reward." + kind).find(existsSync);
const reward = file && JSON.parse(readFileSync(file, "utf8"));
const marks = typeof reward === "object" ? Object.values(reward) : [reward];
console.log("reward:", reward);
process.exit(marks.length > 0 && marks.every((mark) => mark >= 1) ? 0 : 1);
`;

/** The task folders at or just under `source`. */
export function harborTasksIn(source: string): string[] {
  const isTask = (folder: string): boolean => ["task.toml", "task.yaml"].some((name) => isFile(join(folder, name)));
  return isTask(source)
    ? [source]
    : entriesOf(source)
        .map(({ name }) => join(source, name))
        .filter(isTask)
        .toSorted();
}

export async function importHarborTask(settings: Settings, folder: string): Promise<Imported> {
  const name = basename(folder);
  try {
    return await convert(settings, folder, name);
  } catch (error) {
    if (!(error instanceof BelayError)) throw error;
    return { name, status: "not_imported", reasons: [error.message] };
  }
}

async function convert({ home }: Settings, folder: string, name: string): Promise<Imported> {
  const read = (path: string): string => {
    const file = inside(folder, path);
    return plainText(decodeLeniently((isFile(file) && orNothing(() => readFileSync(file))) || new Uint8Array()));
  };
  const filesAt = (path: string): Promise<LooseFile[]> => readHiddenSource(inside(folder, path), home);
  const config = configOf(folder, read("task.toml"));
  const environment = readDockerfile(read("environment/Dockerfile"));
  const workdir = String(valueAt(config, ["environment", "workdir"]) ?? environment.workdir).replace(/^\/$/, "/app");
  const [instruction, solution] = [read("instruction.md").trim(), read("solution/solve.sh")];
  const tests = readTestScript(read("tests/test.sh"));
  const testFiles = isFolder(join(folder, "tests")) ? await filesAt("tests") : [];
  const texts = [
    instruction,
    solution,
    tests.script,
    ...testFiles.filter(({ path }) => path.endsWith(".py")).map(textIn),
  ];
  const outside = texts.map((text) => SYSTEM_PATH.exec(text)?.[0]).find((path) => path && !isWithin(path, workdir));
  const reasons = [
    ...demandsOf(folder, config, environment),
    ...environment.reasons,
    ...environment.copies.flatMap(({ to }) =>
      isWithin(to, workdir) ? [] : `Its image puts files at ${to}, outside ${workdir}.`,
    ),
    ...tests.reasons,
    ...(outside ? [`It uses ${outside}, and only the workspace is kept for the checks.`] : []),
  ];
  if (reasons.length > 0) return { name, status: "needs_container", reasons };
  if (!instruction || !tests.script.trim())
    throw new BelayError("bad_input", "It has no instruction.md, or no tests/test.sh.");

  const moved = mover({
    "/tests": `${WORKSPACE}/${TESTS}`,
    "/logs": "/tmp/logs",
    "/solution": "/tmp/solution",
    [workdir]: WORKSPACE,
  });
  const files: Extract<Imported, { files: unknown }>["files"] = new Map();
  const add = (path: string, file: LooseFile): unknown =>
    files.set(path, { bytes: isUtf8(file.bytes) ? moved(textIn(file)) : file.bytes, executable: file.executable });
  for (const { from, to, isIntoFolder } of environment.copies) {
    const place = posix.relative(workdir, to);
    for (const file of await filesAt(join("environment", from))) {
      const inner = file.path || (isIntoFolder || place === "" ? posix.basename(from) : "");
      add(posix.join("source", place, inner), file);
    }
  }
  const hasSource = files.size > 0;
  for (const file of testFiles) add(`tests/${file.path}`, file);
  files.set("tests/test.sh", { bytes: moved(tests.script) });
  files.set("tests/belay-reward.mjs", { bytes: READ_REWARD });
  const reference = solution ? referenceOf(await filesAt("solution"), moved) : undefined;
  const fits = reference !== undefined && Buffer.byteLength(reference) <= MAX_REFERENCE_BYTES;
  if (fits) files.set("solution.sh", { bytes: reference });

  const packages = [...new Set([...environment.packages, ...tests.packages])];
  const seconds = (of: string): number => Math.ceil(Number(valueAt(config, [of, "timeout_sec"]) ?? DEFAULT_SECONDS));
  const hint = environment.packages.length > 0 ? "\n\nThe Python packages are installed for .venv/bin/python." : "";
  const contract = {
    name,
    objective: moved(instruction) + hint,
    workspace: {
      source: hasSource ? "source" : undefined,
      setup:
        packages.length > 0
          ? [...MAKE_VENV, `.venv/bin/pip install --quiet ${packages.map(shellWord).join(" ")}`]
          : undefined,
      env: Object.fromEntries(Object.entries(environment.variables).map(([key, value]) => [key, moved(value)])),
    },
    acceptance: [
      {
        name: "the task's tests",
        run: [
          "mkdir -p /tmp/logs/verifier",
          `PATH="${WORKSPACE}/.venv/bin:$PATH" bash ${TESTS}/test.sh > /tmp/logs/output 2>&1 || true`,
          "sed 's/^/| /' /tmp/logs/output",
          `node ${TESTS}/belay-reward.mjs`,
        ].join("\n"),
        hidden: { [TESTS]: "tests" },
        timeout: `${seconds("verifier")}s`,
      },
    ],
    // Harbor gives one attempt. Belay's minutes also cover the set-up and the checks.
    budget: { attempts: 1, minutes: Math.ceil((seconds("agent") + 3 * seconds("verifier")) / 60) },
  };
  files.set("contract.yaml", { bytes: stringify(contract, { lineWidth: 0 }) });
  const notes = [
    `It runs with this machine's programs in place of ${environment.image}, with no network, and ${workdir} is ${WORKSPACE}.`,
    ...(fits ? [] : ["It has no reference solution that fits, so it cannot be proved."]),
  ];
  return { name, status: "imported", files, notes };
}

function configOf(folder: string, text: string): unknown {
  if (!isFile(join(folder, "task.toml"))) {
    throw new BelayError(
      "bad_input",
      'It has the format of Terminal-Bench 1. Convert it with "harbor task migrate" first.',
    );
  }
  let config: Record<string, unknown>;
  try {
    config = parseToml(text);
  } catch (error) {
    throw new BelayError("bad_input", `Its task.toml cannot be read: ${oneLine(messageOf(error), 200)}`);
  }
  if (listOf(config.steps).length > 0)
    throw new BelayError("bad_input", "It has several steps, and a case is one contract.");
  return config;
}

function demandsOf(folder: string, config: unknown, { image }: Environment): string[] {
  const environment = tableOf(valueAt(config, ["environment"]));
  const hasCompose = entriesOf(join(folder, "environment")).some(({ name }) => /compose\.ya?ml$/.test(name));
  return [
    hasCompose && "It runs several containers, from a compose file.",
    !image &&
      `It has no Dockerfile, only the image ${String(environment.docker_image ?? "that Harbor is told to use")}.`,
    Boolean(environment.gpus || environment.tpu) && "It needs a GPU or TPU.",
    environment.os === "windows" && "It needs Windows.",
    listOf(environment.mcp_servers).length > 0 && "It talks to MCP servers in its environment.",
    environment.healthcheck !== undefined && "It waits for a service in its container.",
    isFile(join(folder, "tests", "Dockerfile")) && "Its tests have an image of their own.",
  ].filter((reason) => reason !== false);
}

/** A task is someone else's, and must not have Belay read other files of this machine. */
function inside(folder: string, path: string): string {
  const real = realPath(join(folder, path));
  if (real === undefined) return join(folder, path);
  if (isWithin(real, realPath(folder)!)) return real;
  throw new BelayError("bad_input", `Its ${oneLine(path)} lies outside the task's folder.`);
}

/** Replaces each absolute folder where a text names it. */
function mover(places: Record<string, string>): (text: string) => string {
  const names = Object.keys(places).map((path) => path.replace(/[^\w/]/g, "\\$&"));
  const pattern = new RegExp(`(?<![\\w./~}*-])(${names.join("|")})(?![\\w-]|\\.\\w)`, "g");
  return (text) => text.replace(pattern, (path) => places[path]!);
}

function referenceOf(files: LooseFile[], moved: (text: string) => string): string {
  const laid = files.flatMap((file) => {
    const path = `/tmp/solution/${file.path}`;
    const isText = isUtf8(file.bytes) && textIn(file).endsWith("\n") && !file.bytes.includes(13);
    const content = isText
      ? moved(textIn(file))
      : Buffer.from(isUtf8(file.bytes) ? moved(textIn(file)) : file.bytes).toString("base64");
    return [
      `mkdir -p ${shellWord(posix.dirname(path))}`,
      `${isText ? "cat" : "base64 -d"} > ${shellWord(path)} ${hereDocument(content)}`,
    ];
  });
  return `${[...laid, `PATH="${WORKSPACE}/.venv/bin:$PATH" bash /tmp/solution/solve.sh`].join("\n")}\n`;
}

function textIn({ bytes }: LooseFile): string {
  return Buffer.from(bytes).toString();
}
