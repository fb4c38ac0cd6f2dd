import { BelayError } from "@/server/base/errors";
import { formatProblem } from "@/server/contract/parse";
import type { ValidWorkflow } from "@/server/engine/workflow/pin";
import { readContractFile, readWorkflow, type Shelves } from "@/server/engine/workflow/read";
import { checkWorkflow, type WorkflowReport } from "@/server/engine/workflow/report";
import { readSettings } from "@/server/machine/settings";
import { pricedReportOn } from "@/server/models/price-report";
import { operatorSecretsFor } from "@/server/secrets/operator-secrets";
import { withConnection, type Connection } from "./connect";
import type { ContractInput } from "./contract-input";

/** This machine's files. Each that is read is also put in `stageFiles`, for the server. */
function localShelves(
  directory: string | undefined,
  stageFiles: Record<string, string>,
  saved: Shelves["saved"],
): Shelves {
  return {
    directory,
    saved,
    file: async (name, path = name) => (stageFiles[name] ??= await readContractFile(name, path)),
  };
}

/** Only a project knows its saved contracts, so without `ask` they stay unchecked and no database is opened. */
export async function reportOnWorkflow(
  text: string,
  directory: string,
  ask?: { project: string | undefined },
): Promise<WorkflowReport> {
  const stageFiles: Record<string, string> = {};
  const shelves = localShelves(directory, stageFiles, async () => undefined);
  const priced = (contract: string): ReturnType<typeof pricedReportOn> =>
    pricedReportOn(contract, readSettings(), false, { kind: "operator" });
  const report = await checkWorkflow(text, shelves, priced);
  if (!report.valid || !ask) return report;
  const input = { contract: text, stageFiles, directory, project: ask.project };
  return { stages: [], ...(await withConnection(({ api }) => api.contracts.check.mutate(input))) };
}

interface Place {
  directory: string | undefined;
  project: string | undefined;
  /** What a problem calls the text. */
  file?: string;
  /** Files that need not be read from this machine. */
  stageFiles?: Record<string, string>;
}

/** Reads a workflow with the project's saved contracts, and gives the files and secrets that go with it. */
export async function readForProject(
  { api, settings }: Connection,
  text: string,
  { directory, project, file = "workflow", stageFiles = {} }: Place,
): Promise<{ read: ValidWorkflow; stageFiles: Record<string, string>; secrets: Record<string, string> }> {
  const saved: Shelves["saved"] = (name) => api.contracts.get.query({ name, project });
  const read = await readWorkflow(text, localShelves(directory, stageFiles, saved));
  if (!read.ok) throw new BelayError("bad_input", read.problems.map((each) => formatProblem(file, each)).join("\n"));
  const contracts = read.stages.map(({ contract }) => contract);
  return {
    read,
    stageFiles,
    secrets: settings.env.BELAY_URL?.trim() ? {} : operatorSecretsFor(contracts, settings.env),
  };
}

/** A valid workflow as the API takes it. A server at BELAY_URL is first sent the files that it cannot read. */
export async function workflowInput(
  connection: Connection,
  text: string,
  directory: string,
  project: string | undefined,
): Promise<ContractInput> {
  const { remote } = connection;
  const { read, stageFiles, secrets } = await readForProject(connection, text, { directory, project });
  const stages = read.stages.flatMap(({ stage, source, contract, text: own, directory: folder = directory }) =>
    source.from === "saved"
      ? []
      : [{ stage, contract, text: source.from === "inline" ? text : own, directory: folder }],
  );
  const parts = [{ text, contract: read.contract, directory }, ...stages] as const;
  const upload = remote && (await (await import("./upload")).uploadParts(connection, remote, parts));
  return { contract: text, directory, stageFiles, secrets, upload };
}
