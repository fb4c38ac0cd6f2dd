import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { apiAt } from "@/cli/connect";
import { serve } from "@/server/outbound/testing/serve";
import { CALCULATOR, calculatorContract, finish, fix, HAS_SOURCE, together } from "../support/scripts";
import { BELAY, git, newSite, ROOT, until, writeFiles } from "../support/site";

export const MODEL = "anthropic/claude-sonnet-4-5";
const SHELL_MS = 200_000;
const FIX = {
  name: "fix-rounding",
  objective: "Fix rounding on each invoice.",
  workspace: { source: "." },
  acceptance: [HAS_SOURCE],
  agent: { model: MODEL },
};

/** Notes each command that fails and goes on, as a person at a terminal would. */
const PRELUDE = `
set -o pipefail -o errtrace
trap 'echo "$? $BASH_COMMAND" >> "$FAILURES"' ERR
trap 'for job in $(jobs -p); do kill $job || true; done; wait' EXIT
newest() { belay "$@" --json | node -p 'const list = JSON.parse(fs.readFileSync(0)); (list.items ?? list)[0].id'; }
serving() { : > "$FAILURES.out"; "$@" > "$FAILURES.out" & until [ -s "$FAILURES.out" ]; do kill -0 $! || return 1; sleep 0.2; done; }
until_ready() { serving "$@"; kill $!; wait $!; }
`;

/** Where a reader of the manual sits: in a repository with a bug and a `fix.yaml`, beside a running Belay. */
export async function openStage(env = {}) {
  // A set-up that asks for a package is told that there is none.
  const registry = await serve((_request, response) => response.writeHead(404).end());
  const registries = { npm_config_registry: registry.url, PIP_INDEX_URL: registry.url };
  const site = newSite({ BELAY_ALLOW_HOSTS: "127.0.0.1", ...registries, ...env });
  onTestFinished(() => site.remove());
  await site.withReadyDatabase();
  const stage = { site, answer: () => undefined };
  const provider = await site.model((request) => stage.answer(request) ?? together(fix, finish));
  const manifest = JSON.stringify({ scripts: { test: "node --test" } });
  const folder = site.repository({ ...CALCULATOR, "package.json": manifest, "fix.yaml": stringify(FIX) });
  cpSync(join(ROOT, "examples"), join(folder, "examples"), { recursive: true });
  mkdirSync(join(folder, "bin"));
  symlinkSync(BELAY, join(folder, "bin", "belay"));
  appendFileSync(join(folder, ".git", "info", "exclude"), "/bin\n/examples\n");
  git(folder, "config", "user.name", "Reader");
  git(folder, "config", "user.email", "reader@belay.invalid");
  const server = await site.up();
  const { url } = server;
  const token = (await site.belay("token", "create", "manual")).stdout.trim();
  const api = apiAt(url, token);

  async function run(turns = [together(fix, finish)], fields = {}) {
    const agent = { model: site.replay(turns) };
    const contract = stringify(calculatorContract(folder, { ...FIX, agent, workspace: {}, ...fields }));
    const { runId } = await api.runs.start.mutate({ contract });
    return settled(runId);
  }
  const settled = (runId) =>
    until(async () => {
      const view = await api.runs.get.query({ runId });
      return ["finished", "waiting"].includes(view.status) && !view.awaitsDial && view;
    }, "the run to settle");

  /** Each failure is its exit code and its command. */
  async function shell(script) {
    const FAILURES = join(site.folder, "failures");
    writeFileSync(FAILURES, "");
    const PATH = `${join(folder, "bin")}:${site.env.PATH}`;
    const options = { cwd: folder, env: { ...site.env, PATH, FAILURES }, stdio: ["ignore", "pipe", "pipe"] };
    const child = spawn("bash", ["-c", `${PRELUDE}\n${script}\ntrue`], { ...options, detached: true });
    // A command that hangs then fails with the output so far.
    const timer = setTimeout(() => process.kill(-child.pid), SHELL_MS);
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
    const [code] = await once(child, "close");
    clearTimeout(timer);
    const failures = readFileSync(FAILURES, "utf8").split("\n").filter(Boolean);
    return { output, failures: code === 0 ? failures : [...failures, `${code} the shell`] };
  }

  /** For what a page takes as done already. */
  async function prepare(script) {
    const { output, failures } = await shell(script);
    if (failures.length > 0) throw new Error(`${failures.join("\n")}\n${output}`);
    return output;
  }

  const files = (contents) => writeFiles(folder, contents);
  const contract = (path, fields) => files({ [path]: stringify({ ...FIX, ...fields }) });
  return Object.assign(stage, {
    folder,
    server,
    url,
    token,
    api,
    provider,
    run,
    settled,
    shell,
    prepare,
    files,
    contract,
  });
}
