import { sha256 } from "@/server/base/digest";
import type { Rigs } from "./rig";
import { sandboxOptions } from "./setup";

const TIMEOUT_MS = 60_000;
const OUTPUT_BYTES = 4_000_000;
const RUNTIMES = ["node", "python3", "python", "go", "cargo", "java", "ruby", "php", "make"];

// It only looks at files, so none of the result's code runs. Version managers hide their choice behind a shim, which
// is why their folders are listed too.
const SCRIPT = `
echo "$PATH"
for name in $NAMES; do
  file=$(command -v "$name") || continue
  case $file in /workspace/* | "$HOME"/*) ;; /*) ls -lLn --time-style=+%s "$file" ;; esac
done
cat "$PYENV_ROOT/version" "$RUSTUP_HOME/settings.toml"
ls "$RUSTUP_HOME/toolchains"
ls -d "$PYENV_ROOT"/versions/*/lib/*/site-packages/*-info /usr/lib/python3/dist-packages/*-info \\
  /usr/local/lib/python3*/*-packages/*-info .venv/lib/*/site-packages/*-info venv/lib/*/site-packages/*-info
cksum node_modules/.package-lock.json node_modules/.pnpm/lock.yaml node_modules/.yarn-integrity
`;

const known = new WeakMap<Rigs, Promise<string>>();

/** A digest of the programs and installed packages that the checks would use, which no tree records. */
export function runnerFingerprint(rigs: Rigs): Promise<string> {
  const fingerprint = known.get(rigs) ?? take(rigs);
  known.set(rigs, fingerprint);
  return fingerprint;
}

async function take({ lab: { recorder, sandbox, signal }, delivered }: Rigs): Promise<string> {
  const words = recorder.run.contract.acceptance.checks.flatMap(({ run }) => run.match(/[A-Za-z/][\w./+-]*/g) ?? []);
  const names = [...new Set([...RUNTIMES, ...words])].toSorted().join(" ");
  const session = await sandbox.open({ ...sandboxOptions(recorder, delivered.place), network: { hosts: [] } });
  try {
    // The contract's own PATH may lead into the workspace, where the work could have put an \`ls\`.
    const tools = ["ls", "cat", "cksum"].map((tool) => `${tool}() { command -p ${tool} "$@"; }`).join("\n");
    const script = `exec 2>/dev/null\nNAMES='${names}'\n${tools}\n${SCRIPT}`;
    const { output } = await session.spawn({ script, timeoutMs: TIMEOUT_MS, outputLimit: OUTPUT_BYTES, signal });
    signal.throwIfAborted();
    return sha256(output);
  } finally {
    await session.close();
  }
}
