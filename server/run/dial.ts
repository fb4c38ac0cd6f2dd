import { z } from "zod";

/** `review`: people review everything. `accept`: the dial accepts a share. `act`: it also lets named tools run unasked. */
export const DIAL_LEVELS = ["review", "accept", "act"] as const;
export type DialLevel = (typeof DIAL_LEVELS)[number];

export const LEVEL_WORDS: Record<DialLevel, string> = {
  review: "Review everything",
  accept: "Auto-accept",
  act: "Auto-accept and act",
};

/** What a lead may let pass. Any other risk on a receipt leaves the run to a person. */
export const TOLERABLE = {
  untrusted: "The agent read untrusted content.",
  judged: "A model ruled on some sentences, or gave a stage's outputs, beside checks that passed.",
  advisory: "Only the prompt held a clause.",
  checks_extended: "The work added to the files that define its checks, or passed with and without its change to them.",
  checks_changed: "The work changed the files that define its checks, within its scope or with approval.",
  check_remarks: "A check passed with a remark, such as skipped tests or known failures.",
  refused_hosts: "The run was refused a host.",
  outside_agent: "Some rules did not hold for an outside agent's own tools, or Belay did not see its model.",
  attested: "The work was done elsewhere, and only attested.",
  no_change: "No file changed.",
  start_notes: "The start has a note: an uploaded source, hidden files, or uncommitted work that was left out.",
  uncertain_cost: "The cost is an estimate, or a price is unknown.",
  scripted: "A model's replies were replayed from a file.",
} as const;
export type Tolerable = keyof typeof TOLERABLE;
export const TOLERABLE_RISKS = Object.keys(TOLERABLE) as Tolerable[];

export const MAX_DIALS = 100;

/** What a lead grants to one kind of work. It is stored, so add only optional fields. */
export const dialTermsSchema = z.object({
  /** The percentage of eligible runs that the dial accepts, and of those, that a person audits. */
  share: z.number(),
  audit: z.number(),
  /** The exact texts that may claim this kind. */
  contracts: z.union([
    z.literal("any"),
    z.array(
      z.object({
        name: z.string(),
        version: z.number(),
        digest: z.string(),
        /** For a workflow: the digests of its stages' contracts, which may lie outside its own text. */
        stages: z.array(z.string()).optional(),
      }),
    ),
  ]),
  paths: z.array(z.string()),
  exclude: z.array(z.string()),
  maxFiles: z.number(),
  maxLines: z.number(),
  tolerate: z.array(z.enum(TOLERABLE_RISKS)),
  /** Only at the level `act`. `definition` is the digest that an approval would cover. */
  tools: z.array(z.object({ name: z.string(), definition: z.string(), perRun: z.number(), perDay: z.number() })),
});
export type DialTerms = z.infer<typeof dialTermsSchema>;

export const DEFAULT_TERMS: DialTerms = {
  share: 25,
  audit: 10,
  contracts: [],
  paths: [],
  exclude: [],
  maxFiles: 10,
  maxLines: 200,
  tolerate: [],
  tools: [],
};

/** The setting under which the dial accepted a run. */
export const dialMarkSchema = z.object({
  kind: z.string(),
  version: z.number(),
  level: z.enum(DIAL_LEVELS),
  share: z.number(),
  setBy: z.string(),
  /** The risks on the receipt that the setting let pass. */
  tolerated: z.array(z.string()),
});
export type DialMark = z.infer<typeof dialMarkSchema>;

export const AUDIT_DECISIONS = ["upheld", "rejected"] as const;
export type AuditDecision = (typeof AUDIT_DECISIONS)[number];

export const DIAL_CAUSES = ["set", "lowered", "audit", "revert"] as const;
export type DialCause = (typeof DIAL_CAUSES)[number];

export const CAUSE_WORDS: Record<DialCause, string> = {
  set: "Set by a lead",
  lowered: "Lowered by hand",
  audit: "Lowered by a rejected audit",
  revert: "Lowered by a revert",
};

/** Anyone may write `kind:`, so the terms say whose word for it counts. A stage's counts only inside its workflow. */
export function admitsContract({ contracts }: DialTerms, digest: string, workflowDigest?: string): boolean {
  return (
    contracts === "any" ||
    contracts.some(
      (named) => named.digest === digest || (named.digest === workflowDigest && named.stages?.includes(digest)),
    )
  );
}

/** Whether the next eligible run is accepted, so that `accepted` is always `share` percent of `eligible`, rounded down. */
export function shareHasRoom(share: number, { eligible, accepted }: { eligible: number; accepted: number }): boolean {
  return (accepted + 1) * 100 <= (eligible + 1) * share;
}

/** Such as `version 3 of the dial for docs, at a share of 50%, set by Lead`. */
export function settingWords({ kind, version, share, setBy }: DialMark): string {
  return `version ${version} of the dial for ${kind}, at a share of ${share}%, set by ${setBy}`;
}
