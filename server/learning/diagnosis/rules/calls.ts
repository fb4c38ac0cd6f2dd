import { posix } from "node:path";
import { pathsOf } from "@/server/run/values";
import { eventsOf, lastVerification, type Trace, type TracedCall } from "../trace";
import { cite, kindsOf, nameOf, quoted, subjects, subjectsOf, type Finding, type Rule } from "./finding";

/** Every agent has a few calls that fail. Those of one kind count from this share of its calls. */
const TELLING_SHARE = 1 / 4;
const BOOKKEEPING = ["finish", "remember", "update_plan"];
const NOT_FOUND = /^[^\s:]+: (?:line )?(?:\d+: )?(?:eval: )?([^\s:]+): (?:command )?not found$/m;

/** A way in which a call fails. */
interface Stumble extends Pick<Finding, "cause" | "signature" | "summary" | "subjects"> {
  /** After the work is done, such a call may be an afterthought that has no bearing on it. */
  mayBeAside?: true;
  /** Whether a later call shows that the agent got past it. */
  isMendedBy(later: TracedCall): boolean;
}

/** Calls that failed in one way, were never mended, and were either the agent's last act or much of its work. */
export const unmendedCalls: Rule = (trace) => {
  const work = trace.calls.filter(({ tool }) => !BOOKKEEPING.includes(tool));
  const kinds = new Map<string, { stumble: Stumble; calls: TracedCall[] }>();
  for (const [index, call] of work.entries()) {
    const stumble = stumbleIn(call, trace);
    if (!stumble || work.some((later, at) => at > index && later.status === "ok" && stumble.isMendedBy(later)))
      continue;
    const calls = kinds.get(stumble.signature)?.calls ?? [];
    calls.push(call);
    kinds.set(stumble.signature, { stumble, calls });
  }
  const claim = lastVerification(trace)?.claim;
  const gaveUpAfter = (call: TracedCall): boolean =>
    call === work.at(-1) &&
    (claim?.seq ?? 0) > call.seq &&
    (call.tree === trace.run.base.tree || !stumbleIn(call, trace)?.mayBeAside);
  const [most] = [...kinds.values()]
    .filter(({ calls }) => calls.length >= Math.max(2, work.length * TELLING_SHARE) || calls.some(gaveUpAfter))
    .toSorted((a, b) => b.calls.length - a.calls.length);
  if (!most) return undefined;
  const after = claim && most.calls.some(gaveUpAfter) ? [cite(claim, "The agent then said that it was done.")] : [];
  const found = findingOf(most.stumble, most.calls, trace);
  return { ...found, citations: [...found.citations, ...after] };
};

/** An edit that never landed is missing from the result, however much else went well. */
export const lostEdit: Rule = (trace) => {
  const changes = eventsOf(trace, "workspace.changed");
  const lastChange = new Map(changes.flatMap((event) => pathsOf(event.changes).map((path) => [path, event.seq])));
  const lastUnlisted = changes.findLast((event) => event.total > event.changes.length)?.seq ?? 0;
  const claim = lastVerification(trace)?.claim;
  const lost = trace.calls.findLast(
    (call) =>
      isMissedEdit(call) &&
      (claim?.seq ?? 0) > call.seq &&
      Math.max(lastChange.get(pathOf(call)) ?? 0, lastUnlisted) < call.seq,
  );
  return lost && findingOf(stumbleIn(lost, trace)!, [lost], trace);
};

/** The finding for calls that all failed as the first one did, if that is a way which has a cause. */
export function causeOfCalls(calls: TracedCall[], trace: Trace): Finding | undefined {
  const stumble = calls[0] && stumbleIn(calls[0], trace);
  return stumble && findingOf(stumble, calls, trace);
}

function findingOf({ cause, signature, summary }: Stumble, calls: TracedCall[], trace: Trace): Finding {
  return {
    cause,
    signature,
    summary,
    citations: calls.map((call) => cite(call, `${nameOf(call)} failed: ${quoted(call.output)}`)),
    subjects: calls.flatMap((call) => stumbleIn(call, trace)?.subjects ?? []),
  };
}

function stumbleIn(call: TracedCall, trace: Trace): Stumble | undefined {
  switch (call.failure) {
    case "invalid_arguments":
      return call.output.startsWith("There is no tool ") ? unknownTool(call, trace) : badArguments(call);
    case "missing_context":
      return isMissedEdit(call) ? missedEdit(call) : missingFile(call);
    case "permission_denied":
      return refusedCall(call);
    case "tool_error":
      return call.tool === "run_command" ? missingProgram(call) : undefined;
    default:
      return undefined;
  }
}

function unknownTool(call: TracedCall, { run }: Trace): Stumble {
  const server = Object.keys(run.unavailable).find((name) => call.tool.startsWith(`${name}_`));
  const rest = { subjects: subjects("tool", [call.tool]), isMendedBy: ({ tool }: TracedCall) => tool === call.tool };
  if (server !== undefined) {
    const summary = `The agent needed the MCP server ${quoted(server)}, which offered no tools.`;
    return { cause: "infrastructure", signature: `an MCP server is down: ${server}`, summary, ...rest };
  }
  const summary = `The agent called ${quoted(call.tool)}, a tool that it does not have.`;
  return { cause: "wrong_tool", signature: `calls a tool that it does not have: ${call.tool}`, summary, ...rest };
}

function badArguments({ tool }: TracedCall): Stumble {
  return {
    cause: "wrong_tool",
    signature: `calls ${tool} with invalid arguments`,
    summary: `The agent called ${quoted(tool)} with invalid arguments, and never got the call right.`,
    subjects: subjects("tool", [tool]),
    isMendedBy: (later) => later.tool === tool,
  };
}

function missingProgram({ output }: TracedCall): Stumble | undefined {
  const [, program] = NOT_FOUND.exec(output) ?? [];
  if (program === undefined || !output.startsWith("The command exited with code 127.")) return undefined;
  const name = posix.basename(program);
  return {
    cause: "wrong_tool",
    signature: `runs a program that is not there: ${name}`,
    summary: `The agent ran ${quoted(program)}, which its sandbox does not have.`,
    subjects: subjects("command", [name]),
    isMendedBy: (later) => kindsOf(later).some((kind) => kind.split(" ")[0] === name),
  };
}

/** A person's denial is a decision about that one call, and says nothing of the tool. */
function refusedCall(call: TracedCall): Stumble | undefined {
  if (call.status !== "refused" || !call.decision) return undefined;
  return {
    cause: "wrong_tool",
    signature: `makes a call that policy refuses: ${kindsOf(call).join(", ")}`,
    summary: `The agent called ${nameOf(call)}, which the rule ${quoted(call.decision.rule)} refuses.`,
    subjects: [...subjectsOf(call), ...subjects("rule", [call.decision.rule])],
    mayBeAside: true,
    isMendedBy: ({ identity }) => identity === call.identity,
  };
}

function missingFile(call: TracedCall): Stumble {
  const path = pathOf(call);
  return {
    cause: "missing_context",
    signature: "looks for a file that is not there",
    summary: `The agent looked for ${quoted(path)}, which does not exist, and never found it elsewhere.`,
    subjects: subjects("path", [path]),
    mayBeAside: true,
    isMendedBy: (later) => posix.basename(pathOf(later)) === posix.basename(path),
  };
}

function missedEdit(call: TracedCall): Stumble {
  const path = pathOf(call);
  return {
    cause: "missing_context",
    signature: "edits text that is not in the file",
    summary: `The agent tried to replace text that ${quoted(path)} does not hold, and the edit never landed.`,
    subjects: subjects("path", [path]),
    isMendedBy: (later) => later.tree !== call.tree && (later.tool === "run_command" || pathOf(later) === path),
  };
}

function isMissedEdit({ failure, output }: TracedCall): boolean {
  return failure === "missing_context" && output.startsWith("old was not found");
}

function pathOf({ args }: TracedCall): string {
  return typeof args.path === "string" ? posix.normalize(args.path) : "";
}
