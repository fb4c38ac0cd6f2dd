import { join } from "node:path";
import { sha256 } from "@/server/base/digest";
import { MINUTE_MS } from "@/server/base/durations";
import { BelayError } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import { noneRequired } from "@/server/contract/parameters";
import { emptyHead, link } from "@/server/journal/chain";
import type { Journal } from "@/server/journal/journal";
import type { Recorder } from "@/server/journal/lease";
import type { Settings } from "@/server/machine/settings";
import type { RunEvent } from "@/server/run/events";
import { fold } from "@/server/run/fold";
import type { Tryout } from "@/server/run/tryout";
import { selectSandbox } from "@/server/sandbox/select";
import { admit } from "@/server/secrets/admit";
import { redactData } from "@/server/secrets/redaction/data";
import { openSecrets } from "@/server/secrets/store";
import { vaultOver } from "@/server/secrets/vault";
import { tryChecks } from "@/server/verify/try-checks";
import { rootsFor } from "@/server/workspace/roots";
import { openSnapshotStore } from "@/server/workspace/store";
import { atMostAtOnce } from "./at-once";
import { admitParameters } from "./parameters";
import { withScratch, type Scratch } from "./scratch";
import { nameOf, validContract, type StartRequest } from "./start";
import { readFiles } from "./starting-files";

const MAX_MINUTES = 20;
const enter = atMostAtOnce(2, "tries of a contract");

export type TryRequest = Pick<
  StartRequest,
  "organisationId" | "projectId" | "author" | "contractText" | "directory" | "secrets" | "upload" | "parameters"
> & {
  /** Ends it. It rejects once its processes and files are gone. */
  signal?: AbortSignal | undefined;
  /** Lowers the limit on the whole try. */
  timeoutMs?: number | undefined;
};

/** Runs a contract's set-up and checks on its untouched base. It needs no model, makes no run and stores nothing. */
export function tryContract(settings: Settings, journal: Journal, request: TryRequest): Promise<Tryout> {
  return enter(() => withScratch(settings, (scratch) => tryIn(scratch, settings, journal, request), journal.blobs));
}

async function tryIn(scratch: Scratch, settings: Settings, stored: Journal, request: TryRequest): Promise<Tryout> {
  const { organisationId, projectId, author, contractText, secrets = {} } = request;
  const startedAt = Date.now();
  const clock = AbortSignal.timeout(Math.min(request.timeoutMs ?? Infinity, MAX_MINUTES * MINUTE_MS));
  const signal = AbortSignal.any([clock, ...(request.signal ? [request.signal] : [])]);
  const { blobs } = scratch;
  const journal = { ...stored, blobs };

  const secretStore = { settings, database: journal.database, projectId };
  const { refuseSecretsIn } = await admit(secretStore, request);
  refuseSecretsIn("The contract", contractText);
  const contract = validContract(contractText);
  const parameters = admitParameters(noneRequired(contract.parameters), request.parameters, refuseSecretsIn);
  const roots = await rootsFor(settings, author);
  const { base, hidden } = await readFiles(settings, journal, request, contract, roots);
  const sandbox = await selectSandbox(settings);
  const vault = await vaultOver(settings, {
    given: new Map(Object.entries(secrets)),
    stored: () => openSecrets(secretStore),
    isOperators: author.kind === "operator",
  });
  const store = await openSnapshotStore({ gitDir: join(scratch.folder, "git"), base, checkpoints: [], blobs });
  const recorder = unstoredRun({
    type: "run.created",
    runId: newId("run"),
    organisationId,
    projectId,
    name: nameOf(contract),
    contract,
    contractVersion: 0,
    contractDigest: sha256(contractText),
    author,
    parameters,
    base,
    model: null,
    hidden,
    harness: "none",
  });

  const folder = join(scratch.folder, "verify");
  const tried = await tryChecks({ settings, journal, recorder, vault, store, sandbox, folder, signal });
  if (request.signal?.aborted) throw new BelayError("conflict", "The try was cancelled.");
  const { kind, source, ref, commit, notes } = base;
  const tryout: Tryout = {
    base: { kind, source, ref, commit, notes },
    sandboxed: sandbox.facts.isolated,
    ...tried,
    refusedHosts: recorder.run.refusedHosts.map(({ host }) => host),
    timedOut: clock.aborted,
    durationMs: Date.now() - startedAt,
  };
  return redactData(vault.redactor, tryout) as Tryout;
}

/** The verifier works on a run's state. This one lives only in memory. */
function unstoredRun(created: Extract<RunEvent, { type: "run.created" }>): Recorder {
  let run = fold(undefined, link(emptyHead(created.runId), created).event);
  return {
    epoch: 0,
    get run() {
      return run;
    },
    record: (event) => void (run = fold(run, link(run.head, event).event)),
    commit: async () => undefined,
    confirm: async () => undefined,
  };
}
