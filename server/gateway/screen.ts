import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { boundText } from "@/server/base/bounded-text";
import { sha256 } from "@/server/base/digest";
import { ruleOn } from "@/server/policy/rule";
import { listed } from "@/server/receipt/not-verified";
import type { ApprovalRequest } from "@/server/run/records";
import { approvalOf, type OpenCall, type RunState } from "@/server/run/state";
import { pathsOf } from "@/server/run/values";
import { resolvePath } from "@/server/workspace/files/resolve";
import type { SnapshotStore } from "@/server/workspace/store";
import { validateCall } from "./registry";
import type { Tool } from "./tool";

const PREVIEW_BYTES = 200_000;
const PREVIEW_TIMEOUT_MS = 1000;

export interface Cleared {
  outcome: "allow";
  tool: Tool;
  args: Record<string, unknown>;
  /** The file that it will write. */
  writes?: string;
}

export type Screened =
  | Cleared
  | { outcome: "ask"; request: Omit<ApprovalRequest, "id">; writes?: string }
  | { outcome: "refused" | "denied"; message: string };

interface Hold {
  rule: string;
  reason: string;
  /** What the arguments point at just now: a resolved path, or a tree. */
  subject: string;
  preview(): Promise<string | undefined>;
}

/** Arguments, then policy, then approval. It changes nothing, and runs again after an answer. */
export async function screenCall(
  run: RunState,
  call: OpenCall,
  store: SnapshotStore,
  folder: string,
): Promise<Screened> {
  const approval = approvalOf(run, call);
  const answer = approval?.answer;
  if (answer?.decision === "deny") {
    const reason = answer.reason ? ` Reason: ${answer.reason}` : "";
    return { outcome: "denied", message: `Denied by ${answer.by.name}, so it did not run.${reason}` };
  }

  const validated = validateCall({ ...call, args: answer?.args ?? call.args });
  if (!validated.ok) return { outcome: "refused", message: validated.error };
  const { tool } = validated;

  let { args } = validated;
  if (tool.target === "path") {
    const resolved = await resolvePath(folder, String(args.path));
    if (!resolved.ok) return { outcome: "refused", message: resolved.error };
    args = { ...args, path: resolved.path };
  }
  const writes = tool.target === "path" && tool.risk !== "read" ? String(args.path) : undefined;
  const command = tool.target === "shell" ? String(args.command) : undefined;

  const ruling = ruleOn(run.contract, { tool: tool.name, writes, command });
  if (ruling.outcome === "deny") return { outcome: "refused", message: ruling.reason };
  const hold: Hold | undefined =
    (tool.target === "claim" ? await holdOnResult(run, store) : undefined) ??
    (ruling.outcome === "ask"
      ? { ...ruling, subject: writes ?? "", preview: () => previewOf(tool, args, run.tree, store) }
      : undefined);
  if (!hold) return { outcome: "allow", tool, args, writes };

  const digest = sha256(JSON.stringify([tool.name, args, hold.subject]));
  // A reviewer who wrote the arguments has approved them. The agent's are approved only as they were shown.
  if (answer && (answer.args || approval.request.digest === digest)) return { outcome: "allow", tool, args, writes };
  const preview = await hold.preview();
  const { rule, reason } = hold;
  return {
    outcome: "ask",
    writes,
    request: {
      callId: call.id,
      tool: tool.name,
      args,
      rule,
      reason,
      digest,
      preview: preview && boundText(preview, PREVIEW_BYTES),
    },
  };
}

/** A command can change a gated path without naming it, so those changes are put to a person with the claim. */
async function holdOnResult(run: RunState, store: SnapshotStore): Promise<Hold | undefined> {
  if (run.unapprovedPaths.length === 0) return undefined;
  const changed = new Set(pathsOf(await store.changes(run.base.tree, run.tree)));
  const paths = run.unapprovedPaths.filter((path) => changed.has(path));
  if (paths.length === 0) return undefined;
  return {
    rule: "approval_required: path",
    reason: `Commands changed paths that need approval: ${listed(paths)}. Approving keeps those changes in the result.`,
    subject: run.tree,
    preview: async () => new TextDecoder().decode(await store.patch(run.base.tree, run.tree, paths)),
  };
}

async function previewOf(
  tool: Tool,
  args: Record<string, unknown>,
  tree: string,
  store: SnapshotStore,
): Promise<string | undefined> {
  if (!tool.preview) return undefined;
  const path = String(args.path);
  const bytes = await store.readFile(tree, path);
  const before = new TextDecoder().decode(bytes);
  const after = tool.preview(args, before);
  // With nothing to show, the reviewer reads the arguments instead of an empty diff.
  if (before === after) return undefined;
  return createTwoFilesPatch(bytes ? `a/${path}` : "/dev/null", `b/${path}`, before, after, undefined, undefined, {
    context: 3,
    stripTrailingCr: true,
    timeout: PREVIEW_TIMEOUT_MS,
    headerOptions: FILE_HEADERS_ONLY,
  });
}
