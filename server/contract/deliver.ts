import { z } from "zod";
import { choice, conflict, flag, optional, text } from "./fields";
import { quote } from "./findings";
import { readWholeNumber } from "./quantities";
import { Refusal, scalar } from "./scalar";

export const DESTINATIONS = ["pull_request", "branch", "patch"] as const;
export const CONFLICT_TAKERS = ["person", "agent"] as const;
export const REVIEW_ANSWERS = ["follow_up", "ignore"] as const;
const DEFAULT_ROUNDS = 3;
export const MAX_ROUNDS = 10;
const MAX_BRANCH_CHARACTERS = 200;

/** Where a result goes, with the defaults filled in. Journals store this shape. */
export const deliverSchema = z.object({
  to: z.enum(DESTINATIONS),
  /** A connection of the project. A branch without one is made in the local source. */
  forge: z.string().optional(),
  target: z.string().optional(),
  /** Absent: merge if the connection allows it. */
  merge: z.boolean().optional(),
  onConflict: z.enum(CONFLICT_TAKERS),
  onReview: z.enum(REVIEW_ANSWERS),
  rounds: z.number(),
});
export type Deliver = z.infer<typeof deliverSchema>;

/** The rules of `git check-ref-format`. */
export function isBranchName(name: string): boolean {
  const refused = /[\s\p{Cc}\p{Cs}~^:?*[\\]|\.\.|@\{|\/\/|(^|\/)\.|\.lock(\/|$)|^[/-]|[/.]$|^(@|HEAD|)$|^refs\//u;
  return name.length <= MAX_BRANCH_CHARACTERS && !refused.test(name);
}

const branchName: z.ZodType<string, string> = scalar((name) =>
  isBranchName(name) ? name : new Refusal(`${quote(name)} is not a branch's name. Write one such as "main".`),
);

/** The keys of `deliver`, for a contract and for a workflow's stage. */
export const writtenDeliverMapping = z
  .strictObject({
    to: optional(choice(DESTINATIONS), "What to make of the result. Default: `pull_request`."),
    forge: optional(
      text,
      "A forge connection of the project. Default: the one that the source names, or the only one. A branch of a local source is made in that repository.",
    ),
    target: optional(branchName, "The branch that the change is for. Default: the repository's default branch."),
    merge: optional(flag, "Merge the pull request once the run is accepted. Default: if the connection allows it."),
    on_conflict: optional(
      choice(CONFLICT_TAKERS),
      "Who gets a result that clashes with the target, or fails its checks on top of it. Default: `person`.",
    ),
    on_review: optional(
      choice(REVIEW_ANSWERS),
      "What review comments on the pull request start. Default: `follow_up`.",
    ),
    rounds: optional(
      scalar((value) => readWholeNumber(value, MAX_ROUNDS), { type: "integer", minimum: 0, maximum: MAX_ROUNDS }),
      `How often a result is rebased and verified again before a person is asked. Default: ${DEFAULT_ROUNDS}.`,
    ),
  })
  .superRefine((written, context) => {
    const to = written.to ?? "pull_request";
    for (const key of keysWithoutMeaning(to)) {
      if (written[key] !== undefined) conflict(context, key, `"${key}" means nothing for a ${to}. Remove it.`);
    }
  });

type DeliverKey = "forge" | "target" | "merge" | "on_conflict" | "on_review" | "rounds";

export const writtenDeliverSchema = z.union([choice(DESTINATIONS), writtenDeliverMapping]);
export type WrittenDeliver = z.output<typeof writtenDeliverSchema>;

export function keysWithoutMeaning(to: Deliver["to"]): DeliverKey[] {
  if (to === "pull_request") return [];
  return to === "branch" ? ["merge", "on_review"] : ["forge", "target", "merge", "on_conflict", "on_review", "rounds"];
}

export function normaliseDeliver(given: WrittenDeliver): Deliver {
  const written = typeof given === "string" ? { to: given } : given;
  const { to = "pull_request", forge, target, merge } = written;
  return {
    to,
    ...(forge !== undefined && { forge }),
    ...(target !== undefined && { target }),
    ...(merge !== undefined && { merge }),
    onConflict: written.on_conflict ?? "person",
    onReview: written.on_review ?? "follow_up",
    rounds: written.rounds ?? DEFAULT_ROUNDS,
  };
}

export function describeDeliver({ to, forge, target, merge }: Deliver): string {
  const what = { pull_request: "a pull request", branch: "a branch", patch: "a patch file" }[to];
  const merging = merge === undefined ? "" : merge ? ", merged once accepted" : ", which Belay does not merge";
  return `${what}${target ? ` for ${target}` : ""}${forge ? ` on ${forge}` : ""}${merging}`;
}
