import { existsSync, writeFileSync } from "node:fs";
import { homedir, networkInterfaces } from "node:os";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { ensureProgram } from "@/server/machine/programs";
import { readSettings } from "@/server/machine/settings";
import { runTethered } from "@/server/machine/tether.mjs";
import { restAt } from "../support/rest";
import { newSite, ROOT } from "../support/site";
import { configOf } from "./config";
import { seed, startService } from "./seed";

const VERSION = "4.32.5";
const VENV = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "belay", `schemathesis-${VERSION}`);
/** Set inside the namespace, to the program. */
const INSIDE = "BELAY_TEST_SCHEMATHESIS_INSIDE";

/** What takes things away goes last, or the rest would find nothing to work on. */
const REMOVING = "remove|revoke|cancel|delete|withdraw|retire";
const PASSES = [
  ["--exclude-operation-id-regex", REMOVING],
  ["--include-operation-id-regex", REMOVING],
];

const run = async (program, args, options = {}) =>
  (await runTethered(program, args, { cwd: ROOT, env: process.env, output: "inherit", signal: "INT", ...options })).ok;

/** Arguments go on to `schemathesis run`. */
export async function main(args) {
  const program = process.env[INSIDE];
  return (await (program ? fuzz(program, args) : isolate(args))) ? 0 : 1;
}

/** Generated inputs hold URLs, which Belay would fetch. So it runs with a loopback of its own and no other network. */
async function isolate(args) {
  const settings = readSettings();
  const program = process.env.BELAY_TEST_SCHEMATHESIS || (await installed());
  await ensureProgram("postgres", settings);
  const env = {
    PATH: process.env.PATH,
    HOME: homedir(),
    XDG_CACHE_HOME: process.env.XDG_CACHE_HOME ?? "",
    LANG: "C.UTF-8",
  };
  // A resolver's socket under /run would still look names up.
  const walls = ["--dev-bind", "/", "/", "--tmpfs", "/run", "--unshare-net", "--die-with-parent"];
  const script = [process.execPath, join(ROOT, "scripts/test-api.mjs"), ...args];
  return run(await ensureProgram("bubblewrap", settings), [...walls, ...script], {
    env: { ...env, [INSIDE]: program },
  });
}

async function installed() {
  const program = join(VENV, "bin", "schemathesis");
  if (existsSync(program)) return program;
  console.error(`belay: Installing Schemathesis ${VERSION} in ${VENV}...`);
  const pip = join(VENV, "bin", "pip");
  const ok =
    (await run("python3", ["-m", "venv", VENV])) &&
    (await run(pip, ["install", "--quiet", `schemathesis==${VERSION}`]));
  if (ok) return program;
  throw new Error("Schemathesis was not installed. Install it yourself, and name it in BELAY_TEST_SCHEMATHESIS.");
}

async function fuzz(program, args) {
  if (
    Object.values(networkInterfaces())
      .flat()
      .some(({ internal }) => !internal)
  ) {
    throw new Error("This process can reach a network, so nothing is run.");
  }
  const service = await startService();
  const site = newSite({ BELAY_ALLOW_HOSTS: service.host, BELAY_RATE_CALLS: "off", BELAY_RATE_POSTS: "off" });
  try {
    const server = await site.up();
    const token = (await site.belay("token", "create", "fuzzing", "--role", "owner")).stdout.trim();
    const rest = await restAt(server.url, token);
    const known = await seed(site, rest, service);
    writeFileSync(join(site.folder, "schemathesis.toml"), stringify(await configOf(rest, known)));
    const target = [`${server.url}/api/openapi.json`, "--header", `Authorization: Bearer ${token}`];
    let passed = true;
    for (const pass of args.some((arg) => /^--(in|ex)clude-/.test(arg)) ? [[]] : PASSES) {
      passed = (await run(program, ["run", ...target, ...pass, ...args], { cwd: site.folder })) && passed;
    }

    const failures = server.output.stderr.split("\n").filter((line) => line.includes("A request failed."));
    for (const line of failures.slice(0, 20)) console.error(line);
    // With a dead token, every answer would be a well-formed 401.
    const isStillIn = (await rest.send("me")).status === 200;
    if (!isStillIn) console.error("belay: The token stopped working during the run, which therefore proves nothing.");
    return passed && isStillIn && failures.length === 0;
  } finally {
    await site.remove();
    service.close();
  }
}
