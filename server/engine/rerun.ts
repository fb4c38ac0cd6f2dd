import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BelayError } from "@/server/base/errors";
import { createRun, type NewRun } from "@/server/journal/create";
import { openJournal, type Journal } from "@/server/journal/journal";
import { readEvents, readRun } from "@/server/journal/read";
import { readSettings, type Settings } from "@/server/machine/settings";
import type { RunState } from "@/server/run/state";
import { selectSandbox } from "@/server/sandbox/select";
import { removeFolder } from "@/server/workspace/folders";
import type { Bundle } from "./bundle-open";
import { driveRun } from "./drive";
import type { Engine } from "./perform";
import { compareRuns, type Rerun } from "./rerun-compare";

const NOT_INHERITED = /^(DATABASE_URL|REDIS_URL|BELAY_SIGNING_KEY|BELAY_ENCRYPTION_KEY|BELAY_(SECRET|S3)_.*)$/;

/**
 * Reads the bundle's blobs into a throw-away installation, and verifies its result there as attested work.
 * Undefined when `stop` ended it.
 */
export async function rerunBundle(own: Settings, bundle: Bundle, stop: AbortSignal): Promise<Rerun | undefined> {
  if (bundle.run.workflow) {
    throw new BelayError(
      "bad_input",
      "This is the bundle of a workflow, whose checks are its stages'. Leave out --rerun.",
    );
  }
  if (bundle.run.rollback) {
    throw new BelayError(
      "bad_input",
      "This is the bundle of a rollback, which has no check to run again. Leave out --rerun.",
    );
  }
  const home = await mkdtemp(join(tmpdir(), "belay-rerun-"));
  try {
    const inherited = Object.entries(own.env).filter(([name]) => !NOT_INHERITED.test(name));
    const settings = readSettings({ ...Object.fromEntries(inherited), BELAY_HOME: home });
    const journal = await openJournal(settings);
    try {
      await bundle.readBlobs((bytes) => journal.blobs.put(bytes));
      // From this machine's own settings, so that its real BELAY_HOME and database stay out of the checks' sight.
      const sandbox = await selectSandbox(own);
      const rerun = await finish({ settings, journal, sandbox }, await createRerun(journal, bundle), stop);
      return rerun && compareRuns(bundle.run, rerun);
    } finally {
      await journal.close();
    }
  } finally {
    await removeFolder(home);
  }
}

async function createRerun(journal: Journal, { run, contractText }: Bundle): Promise<string> {
  const [organisationId, projectId] = ["org_rerun", "prj_rerun"];
  await journal.database.prisma.organisation.create({
    data: { id: organisationId, name: "Rerun", projects: { create: { id: projectId, name: "Rerun" } } },
  });
  const facts: NewRun["facts"] = {
    name: run.name,
    contract: { ...run.contract, judge: undefined },
    // Not the operator, whose runs may use this machine's secrets.
    author: { kind: "token", id: "rerun", name: "belay verify --rerun" },
    parameters: run.parameters,
    origin: run.origin,
    // The source was a path on another machine, and means nothing here.
    base: { ...run.base, kind: "empty", source: null },
    model: null,
    hidden: run.hidden,
    attested: {
      ref: run.runId,
      commit: null,
      checkpoints: run.checkpoints,
      unapproved: run.unapprovedPaths,
      deleted: run.attested?.deleted,
    },
    reds: run.reds,
    harness: run.harness,
  };
  const start = { organisationId, projectId, contractText, directory: undefined, idempotencyKey: undefined };
  return createRun(journal, { ...start, facts });
}

/** Attested work waits for nobody, so one lease ends it, unless Belay itself cannot go on. */
async function finish(engine: Engine, runId: string, stop: AbortSignal): Promise<RunState | undefined> {
  await driveRun(engine, runId, stop);
  if (stop.aborted) return undefined;
  const run = await readRun(engine.journal, { id: runId, headSeq: 1 });
  if (run.finished) return run;
  const [last] = await readEvents(engine.journal, runId, { seq: run.head.seq - 1 });
  const cause = last?.type === "run.interrupted" ? last.message : "Try again.";
  throw new BelayError("setup", `The bundle is valid, but its checks could not be run here. ${cause}`);
}
