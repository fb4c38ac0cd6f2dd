import type { JournalEvent } from "@/server/run/events";
import { succeeded } from "@/server/run/stops";

/** Whether the event says that something failed or was refused. */
export function isProblem(event: JournalEvent): boolean {
  switch (event.type) {
    case "call.finished":
      return event.status !== "ok";
    case "check.finished":
      return event.result.status !== "passed";
    case "verification.finished":
      return event.violations.length > 0 || (event.setup !== undefined && !succeeded(event.setup));
    case "workspace.prepared":
      return event.setup !== undefined && !succeeded(event.setup);
    case "sentence.ruled":
      return event.ruling.decision === "rejected";
    case "effect.moved":
      return event.state === "failed" || event.state === "unknown";
    case "network.visited":
      return event.visits.some(({ allowed }) => !allowed);
    case "job.ended":
      return event.end.cause === "limit" || Boolean(event.end.exitCode);
    case "tools.offered":
      return event.problem !== undefined;
    case "child.reported":
      return event.report.stop !== null;
    case "run.finished":
      return event.stop !== null;
    case "agent.failed":
    case "budget.exhausted":
    case "model.failed":
    case "proxy.failed":
    case "proxy.refused":
    case "run.interrupted":
      return true;
    default:
      return false;
  }
}
