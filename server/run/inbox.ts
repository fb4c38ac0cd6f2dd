import type { Risk } from "@/server/contract/tools";
import type { Verdict } from "./records";

/** `approval` is a held call or result. `paused` and `cap` are runs that stand still. */
export const INBOX_KINDS = [
  "effect",
  "approval",
  "plan",
  "question",
  "paused",
  "cap",
  "delivery",
  "audit",
  "firing",
  "canary",
  "receipt",
  "memory",
  "proposal",
] as const;
export type InboxKind = (typeof INBOX_KINDS)[number];

/** Counting stops here, so that a count costs the same however long the list is. */
export const MAX_COUNTED = 1000;

export interface Assignee {
  /** The user's id. */
  id: string;
  name: string;
  email: string;
}

/** Something that waits for a person. */
export interface InboxItem {
  /** That of the approval, effect, run, delivery, canary, proposal or memory. */
  id: string;
  kind: InboxKind;
  /** 1 is the riskiest. */
  rank: number;
  /** Items sort by it as text, and it is the cursor of those that come after. */
  position: string;
  /** Changes when what there is to decide on does. */
  revision: string;
  title: string;
  /** One more line, such as the command or the question. */
  gist: string;
  since: string;
  expiresAt: string | null;
  projectId: string;
  runId: string | null;
  runName: string | null;
  /** Of a held call. */
  risk: Risk | null;
  /** Of a receipt. */
  verdict: Verdict | null;
  assignee: Assignee | null;
  /** The path of its own page in the dashboard. */
  page: string;
}

export interface InboxCounts {
  /** Each count ends at MAX_COUNTED. */
  kinds: Record<InboxKind, number>;
  mine: number;
}

/** The items that a run cannot go on, or cannot be verified, without. */
export function urgentCount({ kinds }: InboxCounts): number {
  return kinds.effect + kinds.approval + kinds.plan + kinds.question;
}
