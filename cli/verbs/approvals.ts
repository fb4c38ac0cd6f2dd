import { BelayError, messageOf } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import type { ApprovalDetail } from "@/server/api/approval-detail";
import type { Args } from "@/server/contract/tools";
import { approvalText, evidenceText, howToAnswer } from "../approval-text";
import { withConnection, type Api } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, type JsonOption } from "../output";
import { approvals as list } from "./lists";

interface Answer {
  decision: "approve" | "deny";
  reason?: string | undefined;
  args?: Args | undefined;
}

interface AnswerOptions extends JsonOption {
  reason?: string;
  /** One for each id, in the same order. */
  digest?: string[];
}

export async function approvals(id: string | undefined, options: JsonOption & { all?: boolean }): Promise<number> {
  if (id === undefined) return list(options);
  const detail = (await withConnection(({ api }) => api.approvals.get.query({ id }))) as ApprovalDetail;
  if (options.json) printJson(detail);
  else print(detailText(detail));
  return EXIT.ok;
}

function detailText(detail: ApprovalDetail): string {
  const { id, runId, run, status, answer: given, mayApprove, whyNot } = detail;
  const edits = given?.args && `With these arguments instead: ${JSON.stringify(given.args)}`;
  const ending = given ? [`${status} by ${given.by.name}${given.reason ? `: ${given.reason}` : ""}`, edits] : [whyNot];
  return [
    `${id} is ${status}, in ${runId} (${oneLine(run.name)})`,
    `${approvalText(detail, process.stdout)}\n${evidenceText(detail)}`,
    ...ending.flatMap((line) => (line ? [oneLine(line)] : [])),
    ...(status === "pending" ? [howToAnswer(detail, mayApprove)] : []),
  ].join("\n\n");
}

export function approve(ids: string[], options: AnswerOptions & { args?: string }): Promise<number> {
  if (options.args !== undefined && ids.length > 1) {
    throw new BelayError("bad_input", "--args goes with one approval. Approve that one by itself.");
  }
  const args = options.args === undefined ? undefined : parseArgs(options.args);
  return decide(ids, { decision: "approve", reason: options.reason, args }, options, "Approved");
}

export function deny(ids: string[], options: AnswerOptions): Promise<number> {
  return decide(ids, { decision: "deny", reason: options.reason }, options, "Denied");
}

export function answer(id: string, text: string, options: JsonOption): Promise<number> {
  return decide([id], { decision: "approve", reason: text }, options, "Answered", async (api) => {
    // Otherwise "belay answer ID no" would let a held call run.
    if ((await api.approvals.get.query({ id })).kind === "question") return;
    throw new BelayError("bad_input", `${id} is not a question. Use "belay approve ${id}" or "belay deny ${id}".`);
  });
}

function decide(
  ids: string[],
  given: Answer,
  { json, digest: digests }: AnswerOptions,
  done: string,
  check?: (api: Api) => Promise<void>,
): Promise<number> {
  if (digests && digests.length !== ids.length) {
    throw new BelayError("bad_input", "Give --digest once for each approval, in the same order, or not at all.");
  }
  return withConnection(async ({ api, journal }) => {
    await check?.(api);
    const [id = "", ...more] = ids;
    const result = await (more.length === 0
      ? api.approvals.decide.mutate({ id, digest: digests?.[0], ...given })
      : decideTogether(api, ids, given, digests));
    if (json) printJson(result);
    else {
      const next = `${journal ? "Go on" : "Follow the run"} with "belay resume ${result.runId}".`;
      print(`${done}${more.length > 0 ? ` all ${ids.length}` : ""}. ${next}`);
    }
    return EXIT.ok;
  });
}

/** An id names one call for good, so the digest that it has now is the one that it was listed with. */
async function decideTogether(api: Api, ids: string[], given: Answer, digests?: string[]): Promise<{ runId: string }> {
  const answers = [];
  for (const [index, id] of ids.entries()) {
    answers.push({ id, digest: digests?.[index] ?? (await api.approvals.get.query({ id })).digest, ...given });
  }
  return api.approvals.decideMany.mutate({ answers });
}

function parseArgs(text: string): Args {
  const fix = `Give all the arguments as one JSON object, such as '{"amount": 100}'.`;
  let args: unknown;
  try {
    args = JSON.parse(text.trim());
  } catch (error) {
    throw new BelayError("bad_input", `--args is not JSON (${oneLine(messageOf(error))}). ${fix}`);
  }
  if (typeof args === "object" && args !== null && !Array.isArray(args)) return args as Args;
  throw new BelayError("bad_input", `--args is not an object. ${fix}`);
}
