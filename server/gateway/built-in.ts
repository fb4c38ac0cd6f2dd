import { crashPoint } from "@/server/machine/crash-points";
import { requireRoom } from "@/server/machine/full-disk";
import { listed } from "@/server/receipt/not-verified";
import type { RunEvent } from "@/server/run/events";
import { approvalOf, type OpenCall, type RunState } from "@/server/run/state";
import { keepChanges } from "./checkpoint";
import { pathsLike } from "./missing-path";
import type { Cleared } from "./screen";
import { readShelf, sourceOfShelved } from "./shelf/read";
import type { Gateway, Outcome, Tool } from "./tool";

/** `afterwards` changes whose turn it is, so it is recorded after the call's result. */
export async function runBuiltIn(
  gateway: Gateway,
  call: OpenCall,
  { tool, args, decision }: Cleared<Tool>,
): Promise<{ outcome?: Outcome | undefined; afterwards?: RunEvent | undefined }> {
  const { recorder, signal } = gateway;
  if (call.started && !mayRepeat(recorder.run, call, tool)) {
    const output = "Belay was interrupted while this ran, so its outcome is unknown. Its changes to files were undone.";
    return { outcome: { status: "interrupted", output } };
  }
  recorder.record({ type: "call.started", callId: call.id, tool: tool.name, decision });
  await recorder.commit();
  crashPoint("call.after_intent");
  // Such a command may reach outside, and a worker that took over would not run it again.
  if (!mayRepeat(recorder.run, call, tool)) await recorder.confirm();

  const began = performance.now();
  const result = await (readShelf(gateway, tool, args) ?? tool.run(args, gateway));
  signal.throwIfAborted();
  if (!result.ok && tool.risk !== "read") await requireRoom(gateway.workspace.folder);
  crashPoint("call.after_run");
  const durationMs = Math.round(performance.now() - began);

  const written = tool.risk === "read" ? undefined : decision.path;
  const mayHaveChanged = ["shell", "sandbox", "job"].includes(tool.target) || written !== undefined;
  const notes = [...(result.notes ?? []), ...(mayHaveChanged ? await keepChanges(gateway, written) : [])];
  const { events = [], images } = result;
  const afterwards = events.find(({ type }) => type === "subagent.finished");
  for (const event of events) if (event !== afterwards) recorder.record(event);
  if (tool.target === "subagent" && result.ok) return {};

  const showsFiles =
    ["shell", "job", "checks"].includes(tool.target) || (tool.target === "path" && tool.risk === "read" && result.ok);
  const untrusted =
    result.untrusted ?? (showsFiles ? (sourceOfDownloads(gateway) ?? sourceOfShelved(recorder.run, args)) : undefined);
  const more = { untrusted, images, notes, durationMs };
  if (result.ok) return { outcome: { status: "ok", output: result.output, ...more }, afterwards };
  const output = result.error + (result.missing === "path" ? await pathsLike(gateway, String(args.path)) : "");
  return { outcome: { status: "error", output, ...more, failure: result.missing && "missing_context" }, afterwards };
}

/** Nothing tells which files a command downloaded, so once one has reached a host, any of them may be from outside. */
export function sourceOfDownloads({
  recorder,
  recordVisits,
}: Pick<Gateway, "recorder" | "recordVisits">): string | undefined {
  recordVisits();
  const { reachedHosts } = recorder.run;
  return reachedHosts.length > 0 ? `the workspace, after its sandbox reached ${listed(reachedHosts)}` : undefined;
}

/** After a crash the files go back to the last checkpoint, so only a call that could reach further is not repeated. */
function mayRepeat(run: RunState, call: OpenCall, { target }: Tool): boolean {
  if (target !== "shell" && target !== "sandbox") return true;
  return !approvalOf(run, call) && run.contract.workspace.network.length === 0;
}
