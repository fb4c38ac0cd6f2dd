import { constants } from "node:fs";
import { mkdir, open } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { BelayError, codeOf } from "@/server/base/errors";
import { oneLine, visible } from "@/server/base/visible";
import { receiptJunit } from "@/server/receipt/junit";
import { receiptMarkdown } from "@/server/receipt/markdown";
import type { Receipt } from "@/server/receipt/receipt";
import { signReceipt } from "@/server/signing/envelope";
import { keyText } from "@/server/signing/key-text";
import { loadSigningKey, type SigningKey } from "@/server/signing/keys";
import { withConnection, type Api } from "../connect";
import { contractTextIfReadable } from "../contract-file";
import { givenParameters, type ParameterOptions } from "../given-parameters";
import { secretsToGive } from "../given-secrets";
import { tell, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";
import { attend, workerIfAlone } from "./run";

/** GitHub Actions and Forgejo, GitLab, Bitbucket, Azure Pipelines, Buildkite, Jenkins, Woodpecker. */
const TARGET_BRANCH_VARIABLES = [
  "GITHUB_BASE_REF",
  "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
  "BITBUCKET_PR_DESTINATION_BRANCH",
  "SYSTEM_PULLREQUEST_TARGETBRANCH",
  "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
  "CHANGE_TARGET",
  "CI_COMMIT_TARGET_BRANCH",
];

interface AttestOptions extends JsonOption, ProjectOption, ParameterOptions {
  ref: string;
  base?: string;
  signKey?: string;
  dsse?: string;
  junit?: string;
  summary?: string;
}

export async function attest(file: string, options: AttestOptions): Promise<number> {
  const { ref, base, signKey, dsse, junit, summary, json, project } = options;
  if (signKey !== undefined && dsse === undefined) {
    throw new BelayError("bad_input", "--sign-key needs --dsse FILE, to write the signed receipt to.");
  }
  const key = signKey === undefined ? undefined : loadSigningKey(await keyText(signKey, "--sign-key"));
  // Now, so that a bad path costs no run, and a report that the branch planted does not outlive a refusal.
  await save(dsse, "", "replace");
  await save(junit, "", "replace");
  await save(summary, "", "append");
  const contract = await contractTextIfReadable(file);
  const targetBranch = TARGET_BRANCH_VARIABLES.map((name) => process.env[name]?.trim()).find(Boolean);

  return withConnection(async (connection) => {
    const { api } = connection;
    const work = await workerIfAlone(connection);
    const place = { file: resolve(file), workingDirectory: process.cwd() };
    const secrets = secretsToGive(connection, contract ?? "");
    const started = await api.attestations.start.mutate({
      contract,
      ref,
      base,
      targetBranch,
      secrets,
      parameters: await givenParameters(options),
      project,
      ...place,
    });
    for (const warning of started.warnings) tell(visible(warning));
    tell(`Base: ${started.base.commit.slice(0, 12)}, ${oneLine(started.base.chosen)}.`);
    const code = await attend(connection, work, started.runId, 0, { json, unattended: true });
    const { receipt } = await api.runs.get.query({ runId: started.runId });
    if (receipt) await saveReports(api, receipt as Receipt, key, options);
    return code;
  });
}

async function saveReports(
  api: Api,
  receipt: Receipt,
  key: SigningKey | undefined,
  files: AttestOptions,
): Promise<void> {
  await save(files.junit, receiptJunit(receipt), "replace");
  await save(files.summary, `\n${receiptMarkdown(receipt).trimEnd()}\n`, "append");
  if (files.dsse === undefined) return;
  const envelope = key ? signReceipt(receipt, key) : await api.receipts.envelope.query({ runId: receipt.runId });
  await save(files.dsse, `${JSON.stringify(envelope)}\n`, "replace");
}

/** Never through a symlink, which the branch that is checked out may have put there. */
async function save(file: string | undefined, text: string, how: "append" | "replace"): Promise<void> {
  if (file === undefined) return;
  const { O_WRONLY, O_CREAT, O_NOFOLLOW, O_APPEND, O_TRUNC } = constants;
  const follow = file.startsWith("/dev/") ? 0 : O_NOFOLLOW;
  try {
    await mkdir(dirname(file), { recursive: true });
    const handle = await open(file, O_WRONLY | O_CREAT | follow | (how === "append" ? O_APPEND : O_TRUNC));
    await handle.writeFile(text).finally(() => handle.close());
  } catch (error) {
    const cause = codeOf(error) === "ELOOP" ? "it is a symlink" : codeOf(error);
    throw new BelayError("bad_input", `Cannot write ${file} (${cause}). Give another path.`, { cause: error });
  }
}
