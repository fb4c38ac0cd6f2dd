import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { boundText } from "@/server/base/bounded-text";
import { newId } from "@/server/base/ids";
import type { Args } from "@/server/contract/tools";
import { crashPoint } from "@/server/machine/crash-points";
import { isHeldFromAbove } from "@/server/policy/rule";
import type { ApprovalRequest } from "@/server/run/records";
import { recoveryOf } from "@/server/run/recovery";
import type { ToolFacts } from "@/server/run/rights";
import type { OpenCall } from "@/server/run/state";
import { shownPatch } from "@/server/secrets/shown-patch";
import { isOutside } from "./registry";
import { contractDeclarationOf, ruledCall } from "./ruled-call";
import type { Held } from "./screen";
import type { Gateway } from "./tool";

export const DEFAULT_EXPIRY_MS: number = 14 * 24 * 60 * 60_000;
export const PREVIEW_BYTES = 200_000;
const PREVIEW_TIMEOUT_MS = 1000;
const DRY_RUN_BYTES = 16_000;
const NOT_VOUCHED_FOR =
  'No dry run was sent. The project or the organisation holds this call, and only the contract says that its dry run changes nothing. Register the tool with "belay tools add" to get one.';

/** Puts a call to a person, with what they need to decide. */
export async function requestApproval(gateway: Gateway, call: OpenCall, held: Held): Promise<void> {
  const { recorder, vault } = gateway;
  const { tool, args, decision, kind, digest } = held;
  const preview = await previewOf(gateway, held);
  const request: ApprovalRequest = {
    id: newId("apr"),
    kind,
    callId: call.id,
    tool: tool.name,
    args,
    rule: decision.rule,
    reason: decision.reason ?? `Held by ${decision.rule}.`,
    digest,
    preview: preview && boundText(vault.redact(preview), PREVIEW_BYTES),
    risk: decision.risk,
    ...(isOutside(tool) && (await aboutEffect(gateway, tool, held))),
    ...(!isOutside(tool) && tool.script && { action: `run ${tool.script.run}` }),
    notBy: decision.risk === "irreversible" ? recorder.run.author : undefined,
    norBy: decision.risk === "irreversible" ? recorder.run.outside.invitedBy : undefined,
    expiresAt: new Date(Date.now() + (decision.expiresMs ?? DEFAULT_EXPIRY_MS)).toISOString(),
  };
  const recovery = kind === "question" && args.conflict ? recoveryOf("contradiction") : undefined;
  recorder.record({ type: "approval.requested", request, decision, recovery });
  crashPoint("approval.after_request");
}

async function aboutEffect(
  gateway: Gateway,
  tool: ToolFacts,
  { args, decision }: Held,
): Promise<Pick<ApprovalRequest, "action" | "undo" | "dryRun">> {
  return {
    action: tool.action,
    undo: decision.risk === "read" ? undefined : (tool.behaviour.undo?.tool ?? null),
    dryRun: await dryRunOf(gateway, tool, args),
  };
}

async function dryRunOf(gateway: Gateway, tool: ToolFacts, args: Args): Promise<ApprovalRequest["dryRun"]> {
  const { recorder, settings, toolbox, signal } = gateway;
  const { run } = recorder;
  // What was a dry run under the old definition may be the real thing under the new one.
  if (!tool.behaviour.dryRun || tool.review === "changed") return undefined;
  if (contractDeclarationOf(run, tool) && isHeldFromAbove(run, ruledCall(run, settings, tool, args))) {
    return { ok: false, output: NOT_VOUCHED_FOR };
  }
  const { outcome, output, detail } = await toolbox.source(tool.source).dryRun(tool, args, signal);
  const ok = outcome === "done" || outcome === "accepted";
  const said = [ok && output ? "" : detail, output].filter(Boolean).join("\n");
  return { ok, output: boundText(said, DRY_RUN_BYTES) };
}

async function previewOf(
  { recorder: { run }, store, vault }: Gateway,
  { tool, args, paths }: Held,
): Promise<string | undefined> {
  if (paths) return new TextDecoder().decode((await shownPatch(store, run.tree, vault.redactor, paths)).bytes);
  if (isOutside(tool) || !tool.preview) return undefined;
  const path = String(args.path);
  const bytes = await store.readFile(run.tree, path);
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
