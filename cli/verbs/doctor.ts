import { execFileSync } from "node:child_process";
import { presetStandings } from "@/server/agents/acp/standing";
import { BelayError, messageOf } from "@/server/base/errors";
import { openDatabase, type Database } from "@/server/database/connect";
import { ensureHomeFolder } from "@/server/machine/home";
import { readSettings, type Settings } from "@/server/machine/settings";
import { configuredProviders } from "@/server/models/providers";
import { connectRedis } from "@/server/queue/run-queue";
import { retentionOf } from "@/server/retention/age";
import { bucketOf } from "@/server/s3/bucket";
import { examineBlobs } from "@/server/s3/examine";
import { describeHolding } from "@/server/sandbox/limits/describe";
import type { Sandbox } from "@/server/sandbox/sandbox";
import { selectSandbox } from "@/server/sandbox/select";
import { SELF_TEST_COVERS } from "@/server/sandbox/self-test/self-test";
import { localServer } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, table, type JsonOption } from "../output";
import { describeStanding } from "./agents";

interface Finding {
  status: "ok" | "warning" | "failed";
  detail: string;
}

/** What several examinations need, made once. */
interface Shared {
  opened(): Promise<Database>;
  selected(): Promise<Sandbox>;
}

const OLDEST_GIT = { major: 2, minor: 30 };
const ok = (detail: string): Finding => ({ status: "ok", detail });
const warning = (detail: string): Finding => ({ status: "warning", detail });

/** Each one tries the real thing, and throws what a run would meet. */
const EXAMINATIONS: Record<string, (settings: Settings, shared: Shared) => Promise<Finding>> = {
  node: async () => ok(process.versions.node),
  git: async () => ok(gitVersion()),
  home: async (settings) => ok(ensureHomeFolder(settings, ".")),
  async sandbox(_settings, { selected }) {
    const { facts } = await selected();
    return facts.isolated
      ? ok(facts.image ? `${facts.driver}, image ${facts.image.replace("sha256:", "").slice(0, 12)}` : facts.driver)
      : warning("None can start, and BELAY_ALLOW_UNSANDBOXED lets commands run without one.");
  },
  async isolation(_settings, { selected }) {
    const facts = (await selected().catch(() => undefined))?.facts;
    if (!facts?.isolated) return warning("No sandbox has passed its self-test.");
    const passed = `The self-test passed: ${SELF_TEST_COVERS.join(", ")}.`;
    return facts.gaps ? warning(`${passed} Receipts will say: ${facts.gaps.join(" ")}`) : ok(passed);
  },
  async limits(settings) {
    const holding = await describeHolding(settings);
    return holding ? ok(holding) : warning("Memory, disk and processes are limited only on Linux.");
  },
  async database(_settings, { opened }) {
    const { pool, embedded } = await opened();
    const { rows } = await pool.query<{ server_version: string }>("SHOW server_version");
    return ok(`Postgres ${rows[0]?.server_version}, ${embedded ? "private, under BELAY_HOME" : "from DATABASE_URL"}`);
  },
  async blobs(settings, { opened }) {
    const bucket = bucketOf(settings);
    const database = await opened().catch(() => undefined);
    return database ? ok(await examineBlobs(database, bucket)) : warning("Not tried, because the database failed.");
  },
  async retention(settings) {
    const ms = retentionOf(settings);
    return ok(
      ms === null
        ? "for ever; BELAY_RETENTION sets an age"
        : `${settings.env.BELAY_RETENTION?.trim()}, from BELAY_RETENTION`,
    );
  },
  async queue({ redisUrl }) {
    if (redisUrl === undefined) return ok("on Postgres");
    (await connectRedis(redisUrl)).disconnect();
    return ok("on Redis, from REDIS_URL");
  },
  async models(settings) {
    const providers = configuredProviders(settings);
    if (providers.length > 0) return ok(`${providers.join(", ")} (set, not tried)`);
    return warning(
      "Only replay/ works. Set ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY or BELAY_COMPATIBLE_BASE_URL.",
    );
  },
  server: async (settings) => ok((await localServer(settings))?.publicUrl ?? 'not running; "belay up" starts it'),
};

export async function doctor({ json }: JsonOption): Promise<number> {
  const settings = readSettings();
  const findings: (Finding & { name: string })[] = [];
  let database: Promise<Database> | undefined;
  const opened = (): Promise<Database> => (database ??= openDatabase(settings));
  let sandbox: Promise<Sandbox> | undefined;
  const selected = (): Promise<Sandbox> => (sandbox ??= selectSandbox(settings));
  for (const [name, examine] of Object.entries(EXAMINATIONS)) {
    const finding = await examine(settings, { opened, selected }).catch((error: unknown): Finding => ({
      status: "failed",
      detail: messageOf(error),
    }));
    findings.push({ name, ...finding });
  }
  for (const standing of presetStandings(settings)) {
    // Nobody needs every preset, so only one that has been used is worth a warning.
    const status = standing.installed && standing.lacks.length > 0 ? "warning" : "ok";
    findings.push({ name: standing.name, status, detail: describeStanding(standing) });
  }
  await (await database?.catch(() => undefined))?.close();
  if (json) printJson(findings);
  else print(table(findings.map(({ status, name, detail }) => [status, name, detail])));
  return findings.some(({ status }) => status === "failed") ? EXIT.failed : EXIT.ok;
}

function gitVersion(): string {
  const fix = `Install git ${OLDEST_GIT.major}.${OLDEST_GIT.minor} or later.`;
  let output: string;
  try {
    output = execFileSync("git", ["--version"], { encoding: "utf8" });
  } catch (error) {
    throw new BelayError("setup", `git is not on PATH. ${fix}`, { cause: error });
  }
  const [version = "", major, minor] = /(\d+)\.(\d+)\S*/.exec(output) ?? [];
  if (Number(major) > OLDEST_GIT.major || Number(minor) >= OLDEST_GIT.minor) return version;
  throw new BelayError("setup", `git ${version} is too old. ${fix}`);
}
