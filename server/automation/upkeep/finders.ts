import type { ProjectCommands } from "@/server/project/commands";
import { shellQuote, type EcosystemName } from "@/server/project/ecosystems/ecosystem";
import type { UpkeepName } from "@/server/project/upkeep";

/** In the sandbox's HOME, so nothing of it is in the diff. */
const TOOLS = '"$HOME/upkeep"';
const NEXT = '"$HOME/upkeep/next"';
const REPEATS = 10;

/** An item of `acceptance`, as it is written. */
export type WrittenCheck = Record<string, unknown> & { name: string; run: string; stage?: string };

/** What makes a template's checks fail while there is work to do. */
export interface Finder {
  /** Lines that come before the project's own set-up. */
  setup: string[];
  checks: WrittenCheck[];
  scope?: string[];
}

const KNIP = {
  install: `npm install --no-audit --no-fund --ignore-scripts --prefix ${TOOLS} knip@5 typescript@5 @types/node@20`,
  find: `${TOOLS}/node_modules/.bin/knip --no-progress --include files,exports,types`,
};
const VULTURE = {
  install: `python3 -m pip install --quiet --target ${TOOLS}/python 'vulture>=2,<3'`,
  // It exits with 3 for a finding. What a runner calls in a test file looks unused, so those are left out.
  find: [
    `{ PYTHONPATH=${TOOLS}/python python3 -m vulture . --exclude '*/.venv/*,*/node_modules/*' || test $? = 3; }`,
    String.raw`awk '!/(^|\/)(tests?\/|(test[^\/]*|conftest|[^\/]*_test)\.py:)/ { print; found = 1 } END { exit found }'`,
  ].join(" | "),
};

const DEAD_CODE: Partial<Record<EcosystemName, { install?: string; find: string }>> = {
  npm: KNIP,
  pnpm: KNIP,
  yarn: KNIP,
  uv: VULTURE,
  poetry: VULTURE,
  pip: VULTURE,
  cargo: { find: 'RUSTFLAGS="-D dead_code" cargo check --offline --workspace --target-dir "$HOME/upkeep/target"' },
};

/** `locked` shows in the project's set-up when it has a lock file, without which there is nothing to update. */
const UPDATES: Partial<Record<EcosystemName, { locked: RegExp; update: string; files: string[] }>> = {
  npm: {
    locked: /npm ci/,
    update: "npm update --no-audit --no-fund --ignore-scripts",
    files: ["package-lock.json"],
  },
  pnpm: {
    locked: /--frozen-lockfile/,
    update: "pnpm update --recursive --no-save --ignore-scripts",
    files: ["pnpm-lock.yaml"],
  },
  uv: { locked: /--locked|--frozen/, update: "uv lock --upgrade", files: ["uv.lock"] },
  go: { locked: /go mod download/, update: "go get -u -t ./... && go mod tidy", files: ["go.mod", "go.sum"] },
  cargo: { locked: /--locked/, update: "cargo update", files: ["Cargo.lock"] },
};

/** A sentence in its place says why the template does not fit. `own` are the project's checks that can run. */
export function finderFor(name: UpkeepName, commands: ProjectCommands, own: WrittenCheck[]): Finder | string {
  if (name === "stale-docs") return { setup: [], checks: [] };
  const tests = own.filter(({ stage = "unit" }) => stage === "unit");
  if (tests.length === 0) return "The project has no tests that run, so nothing would show that a change is safe.";
  if (name === "flaky-tests") return { setup: [], checks: tests.map(repeated) };
  return name === "dead-code" ? deadCode(commands) : updates(commands);
}

function deadCode({ ecosystems }: ProjectCommands): Finder | string {
  const found = ecosystems.flatMap(({ name, folder }) => (DEAD_CODE[name] ? [{ ...DEAD_CODE[name], folder }] : []));
  if (found.length === 0) return "Belay knows dead-code finders only for JavaScript, Python and Rust.";
  const run = found.map(({ folder, find }) => inside(folder, find)).join("\n");
  return {
    setup: [...new Set(found.flatMap(({ install }) => install ?? []))],
    checks: [{ name: "no dead code", run, stage: "types", reruns: 0, build: false }],
  };
}

/** Only set-up may reach a registry, so it makes the update on a copy, and the check compares. */
function updates({ ecosystems, setup = "" }: ProjectCommands): Finder | string {
  const found = ecosystems.flatMap(({ name, folder }) =>
    UPDATES[name]?.locked.test(setup) ? [{ ...UPDATES[name], folder }] : [],
  );
  if (found.length === 0) return "The project has no lock file of npm, pnpm, uv, Go or Cargo.";
  const locks = found.flatMap(({ folder, files }) => files.map((file) => (folder ? `${folder}/${file}` : file)));
  const paths = locks.map((path) => shellQuote(`./${path}`));
  return {
    // The verifier lets a pinned version change only in a file that the scope names exactly.
    scope: ["**", ...locks],
    setup: [
      `rm -rf ${NEXT} && mkdir -p ${NEXT} && cp -R . ${NEXT}`,
      ...found.map(({ folder, update }) => `(cd ${NEXT}/${shellQuote(folder || ".")} && ${update})`),
    ],
    checks: [
      {
        name: "dependencies are current",
        run: paths.map((path) => `diff -u ${path} ${NEXT}/${path}`).join("\n"),
        stage: "syntax",
        reruns: 0,
      },
    ],
  };
}

function repeated({ name, run }: WrittenCheck): WrittenCheck {
  // Go would answer from its cache after the first time.
  const uncached = run.replace(/\bgo test\b/, "go test -count=1");
  return {
    name: `${name}, ${REPEATS} times over`,
    run: [
      `for round in $(seq ${REPEATS}); do`,
      `  if ! (${uncached}) > "$HOME/round.log" 2>&1; then`,
      '    echo "Round $round failed:"; tail -n 200 "$HOME/round.log"; exit 1',
      "  fi",
      "done",
    ].join("\n"),
    stage: "integration",
    timeout: "15m",
    reruns: 0,
    canaries: false,
    build: false,
  };
}

function inside(folder: string, command: string): string {
  return folder ? `(cd ${shellQuote(`./${folder}`)} && ${command})` : command;
}
