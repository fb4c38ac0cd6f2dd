import { BelayError } from "@/server/base/errors";
import type { Check } from "@/server/contract/contract";
import { isHidden } from "@/server/contract/ladder";
import { listed } from "@/server/receipt/not-verified";
import type { CommandOutcome } from "@/server/run/values";
import type { SandboxOptions, SandboxSession } from "@/server/sandbox/sandbox";
import { findFiles, layFiles, readFiles, removeFiles, type LooseFile } from "@/server/workspace/loose-files";
import { CannotRun } from "./cannot-run";
import type { Guard } from "./guard";
import { withIsolated } from "./isolation/isolate";
import type { Lab } from "./lab";
import { parametersShelf } from "./parameters-file";
import { MAX_REPORT_BYTES, readReportFiles, readTap, recogniseOutput } from "./reports/read";
import type { TestReport } from "./reports/report";
import { openWithServices } from "./services";
import { sandboxOptions, type Place } from "./setup";

const OUTPUT_BYTES = 64_000;
const MAX_ARTIFACT_BYTES = 64 * 1024 * 1024;

/** One run of a check's command. */
export interface Execution {
  outcome: CommandOutcome;
  /** Absent when the check names no report and its output is no known runner's. */
  report: TestReport | undefined;
  /** Its report files and artifacts. */
  files: LooseFile[];
  /** Why an artifact was not kept. */
  remarks: string[];
}

export interface ExecuteOptions {
  /** Laid last, over the hidden files too. */
  lay?: LooseFile[];
  outputLimit?: number;
  /** For an isolated check, where the program is. The check itself runs in `place`. */
  program?: Place;
}

/** Runs a check once in `place`, which it spoils, and reads what it left. */
export async function execute(
  lab: Lab,
  guard: Guard,
  check: Check,
  place: Place,
  options: ExecuteOptions = {},
): Promise<Execution> {
  const { recorder, store, signal } = lab;
  const { lay = [], outputLimit = OUTPUT_BYTES, program } = options;
  const laid = [...(await hiddenFilesOf(lab, check)), ...lay];
  const reportGlob = check.report === "tap" ? undefined : check.report;
  // Whatever is there already was not written by this run of the check.
  if (reportGlob) await removeFiles(place.workspace, await findFiles(place.workspace, reportGlob).catch(cannotRun));
  await layFiles(place.workspace, laid);

  const stdout = new Capture();
  const outcome = await inSandbox(lab, guard, check, place, program, (session) =>
    session.spawn({
      script: check.run,
      strict: true,
      timeoutMs: check.timeoutMs,
      outputLimit,
      onStdout: (chunk) => stdout.add(chunk),
      signal,
    }),
  );
  signal.throwIfAborted();

  const untouched = guard.protectedPaths.filter((path) => !laid.some((file) => file.path === path));
  const altered =
    guard.partlyWritable || !lab.sandbox.facts.isolated || lab.sandbox.facts.gaps
      ? await store.altered(recorder.run.base.tree, place.workspace, untouched)
      : [];
  if (altered.length > 0) throw new CannotRun(`Protected files changed while it ran: ${listed(altered)}.`, outcome);

  const artifacts = await Promise.all(check.artifacts.map((glob) => collect(place, glob, MAX_ARTIFACT_BYTES)));
  const reports = reportGlob ? await collect(place, reportGlob, MAX_REPORT_BYTES) : undefined;
  return {
    outcome,
    report: reports ? reportIn(reports) : reportOnStdout(check, stdout.bytes(), outcome),
    files: [...(reports?.files ?? []), ...artifacts.flatMap(({ files }) => files)],
    remarks: artifacts.flatMap(({ fault }) => (fault ? [`An artifact was not kept: ${fault}`] : [])),
  };
}

export function hiddenFilesOf({ recorder, journal }: Lab, check: Check): Promise<LooseFile[]> {
  const files = recorder.run.hidden.filter((file) => file.check === check.name);
  return Promise.all(
    files.map(async ({ path, blob, executable }) => ({ path, executable, bytes: await journal.blobs.get(blob) })),
  );
}

/** Opens a sandbox with the contract's services, and closes it afterwards. */
export async function withSession<Result>(
  lab: Lab,
  options: SandboxOptions,
  use: (session: SandboxSession) => Promise<Result>,
): Promise<Result> {
  const { recorder, sandbox, signal } = lab;
  const session = await openWithServices(sandbox, options, recorder.run.contract.workspace.services, signal);
  try {
    return await use(session);
  } finally {
    await session.close();
  }
}

async function inSandbox(
  lab: Lab,
  guard: Guard,
  check: Check,
  place: Place,
  program: Place | undefined,
  use: (session: SandboxSession) => Promise<CommandOutcome>,
): Promise<CommandOutcome> {
  const { recorder, sandbox, signal } = lab;
  const shelf = await parametersShelf(lab);
  // With a network, the code under test could put hidden text where the agent can fetch it.
  const optionsAt = (where: Place): SandboxOptions => ({
    ...sandboxOptions(recorder, where),
    ...shelf,
    ...(isHidden(check) && { network: { hosts: [] } }),
    readOnly: guard.readOnly,
  });
  if (!check.isolated || !program) return withSession(lab, optionsAt(place), use);
  const { services } = recorder.run.contract.workspace;
  return withIsolated(
    {
      sandbox,
      program: optionsAt(program),
      driver: optionsAt(place),
      isolation: check.isolated,
      services,
      signal,
    },
    use,
  );
}

interface Collected {
  files: LooseFile[];
  fault?: string;
}

async function collect({ workspace }: Place, glob: string, limitBytes: number): Promise<Collected> {
  try {
    const files = await readFiles(workspace, glob, limitBytes);
    return files.length > 0 ? { files } : { files, fault: `It wrote no file at ${glob}.` };
  } catch (error) {
    if (error instanceof BelayError) return { files: [], fault: error.message };
    throw error;
  }
}

function reportIn({ files, fault }: Collected): TestReport {
  return fault
    ? { cases: [], tests: { passed: 0, failed: 0, skipped: 0 }, fault: `Its report is missing or unusable. ${fault}` }
    : readReportFiles(files);
}

function reportOnStdout(check: Check, stdout: Uint8Array, { output }: CommandOutcome): TestReport | undefined {
  if (check.report) return readTap(stdout);
  // Nobody promised a report here, so output that only resembles one is not held against the check.
  const report = recogniseOutput(stdout, output);
  return report?.fault && report.tests.failed === 0 ? undefined : report;
}

function cannotRun(error: unknown): never {
  throw error instanceof BelayError ? new CannotRun(error.message) : error;
}

/** Keeps stdout until it is over the limit of a report, which is enough to refuse it as one. */
class Capture {
  readonly #chunks: Buffer[] = [];
  #size = 0;

  add(chunk: Uint8Array): void {
    if (this.#size > MAX_REPORT_BYTES) return;
    this.#chunks.push(Buffer.from(chunk));
    this.#size += chunk.length;
  }

  bytes(): Uint8Array {
    return Buffer.concat(this.#chunks);
  }
}
