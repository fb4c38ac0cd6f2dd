import { gistOf } from "@/server/run/calls";
import type { Citation, Diagnosis, Subject } from "@/server/run/diagnosis";
import type { EventOf } from "@/server/run/events";
import { pathsOf } from "@/server/run/values";
import { plain, programsOf } from "../signature";
import { eventsOf, type Trace, type TracedCall } from "../trace";

const QUOTE_CHARACTERS = 120;

/** What a rule found. `diagnose` normalises and bounds its words. */
export type Finding = Pick<Diagnosis, "cause" | "signature" | "summary" | "citations"> & { subjects?: Subject[] };

/** A rule speaks only when events of the journal support it. */
export type Rule = (trace: Trace) => Finding | undefined;

export function quoted(text: string): string {
  return `"${plain(text, QUOTE_CHARACTERS)}"`;
}

export function cite({ seq }: { seq: number }, why: string): Citation {
  return { seq, why };
}

export function subjects(kind: Subject["kind"], names: string[]): Subject[] {
  return names.map((name) => ({ kind, name }));
}

/** A call as a person would name it. */
export function nameOf({ tool, args }: TracedCall): string {
  const gist = gistOf(tool, args);
  return `${plain(tool, 60)}${gist ? ` ${quoted(gist)}` : ""}`;
}

/** A call without what belongs to its task: the programs of a command, and else the tool alone. */
export function kindsOf({ tool, args }: TracedCall): string[] {
  const programs = tool === "run_command" && typeof args.command === "string" ? programsOf(args.command) : [];
  return programs.length > 0 ? programs : [tool];
}

export function subjectsOf(call: TracedCall): Subject[] {
  if (call.tool === "run_command") return subjects("command", kindsOf(call));
  const { path } = call.args;
  return [...subjects("tool", [call.tool]), ...subjects("path", typeof path === "string" ? [path] : [])];
}

export function checkSubjects(checks: EventOf<"check.finished">[]): Subject[] {
  return checks.map(({ result }) => ({ kind: "check", name: result.name }));
}

export function citeFailure(check: EventOf<"check.finished">): Citation {
  const { name, hidden, reason } = check.result;
  return cite(check, `The check ${quoted(name)} failed.${hidden || !reason ? "" : ` ${reason}`}`);
}

/** The first change of any of these files. */
export function citeChange(trace: Trace, paths: string[]): Citation[] {
  for (const event of eventsOf(trace, "workspace.changed")) {
    const path = pathsOf(event.changes).find((each) => paths.includes(each));
    if (path !== undefined) return [cite(event, `Nothing stopped this change of ${quoted(path)}.`)];
  }
  return [];
}
