import { BelayError } from "@/server/base/errors";
import { findDefaultBranch, type Hints } from "./default-branch";
import type { History } from "./history";
import { UnreachableRemote } from "./remote";

export interface SpanRequest extends Hints {
  ref: string;
  base?: string | undefined;
}

/** A piece of work in a repository: from the commit `base` to the commit `work`. */
export interface Span {
  history: History;
  base: string;
  work: string;
  /** The ref that the base was taken from. */
  baseRef: string;
  /** How the base was chosen, as a phrase. */
  chosen: string;
  notes: string[];
}

/** The request describes no work in this repository, though it may in another. */
export class NoWorkHere extends BelayError {
  constructor(message: string) {
    super("bad_input", message);
  }
}

export function findWork(history: History, ref: string): Promise<string | undefined> {
  return history.find(ref, history.isShallow || !history.repository);
}

export async function findSpan(history: History, request: SpanRequest): Promise<Span> {
  const work = await findWork(history, request.ref);
  if (!work) throw noSuchRef(history, "--ref", request.ref);
  const start =
    request.base === undefined
      ? await defaultBase(history, work, request)
      : await namedBase(history, work, request.ref, request.base);
  for (const commit of [start.base, work]) await history.completeFiles(commit);
  return { history, work, ...start };
}

type Start = Omit<Span, "history" | "work">;

async function defaultBase(history: History, work: string, request: SpanRequest): Promise<Start> {
  const ref = JSON.stringify(request.ref);
  const fix = "Name the commit that the work started from with --base.";
  const target = await findDefaultBranch(history, request.ref, request);
  if (!target) throw new BelayError("bad_input", `Cannot tell which branch ${ref} is meant for. ${fix}`);

  await history.deepenToMergeBase(work, target.commit);
  const base = await history.mergeBase(work, target.commit);
  if (base === work)
    throw new NoWorkHere(`${ref} is already part of ${target.name}, so it has no work of its own. ${fix}`);
  if (base)
    return { base, baseRef: target.name, chosen: `the merge base with ${target.name}, ${target.why}`, notes: [] };
  const problem = history.isShallow
    ? `This shallow clone ends before ${ref} meets ${target.name}. Run "git fetch --unshallow", or name the base with --base.`
    : `${ref} shares no history with ${target.name}. ${fix}`;
  throw new BelayError("bad_input", problem);
}

async function namedBase(history: History, work: string, ref: string, baseRef: string): Promise<Start> {
  const named = await history.find(baseRef, true);
  if (!named) throw noSuchRef(history, "--base", baseRef);
  // History only improves on a base that is here, so a remote out of reach is no reason to stop.
  await history.deepenToMergeBase(work, named).catch((error: unknown) => {
    if (!(error instanceof UnreachableRemote)) throw error;
  });
  const base = await history.mergeBase(work, named);
  if (base === named) return { base, baseRef, chosen: `${baseRef}, as --base names it`, notes: [] };
  if (base) {
    const note = `${baseRef} is not an ancestor of ${ref}, so the base is their merge base, ${base.slice(0, 12)}.`;
    return { base, baseRef, chosen: `the merge base with ${baseRef}`, notes: [note] };
  }
  if (!history.isShallow) {
    const problem = `${JSON.stringify(ref)} shares no history with ${JSON.stringify(baseRef)}`;
    throw new BelayError("bad_input", `${problem}. Give --base the commit that the work started from.`);
  }
  const note = `The clone is shallow, so nothing shows that ${ref} descends from ${baseRef}. Their files were compared directly.`;
  return { base: named, baseRef, chosen: `${baseRef}, as --base names it`, notes: [note] };
}

function noSuchRef({ repository }: History, option: string, ref: string): NoWorkHere {
  const problem = `${repository?.top ?? "workspace.source"} has no ref ${JSON.stringify(ref)}`;
  return new NoWorkHere(`${problem}. Give ${option} one of its branches, tags or commits, or fetch it first.`);
}
