import { z } from "zod";
import { deliverSchema } from "@/server/contract/deliver";
import { event } from "./event";
import { actorSchema } from "./records";
import { baseSchema, checkpointSchema } from "./values";

/** A base and the checkpoints that lead from it to a result. */
const workSchema = z.object({ base: baseSchema, checkpoints: z.array(checkpointSchema) });
export type Work = z.infer<typeof workSchema>;

const forge = z.string().optional();

/** What is to be delivered. */
const askSchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("result"),
    runId: z.string(),
    terms: deliverSchema,
    /** Asked for by someone who knew the verdict, so it does not wait for a better one. */
    asItIs: z.literal(true).optional(),
  }),
  /** `of` is the delivery that merged `commit`. */
  z.object({ kind: z.literal("revert"), of: z.string(), commit: z.string(), reason: z.string().optional() }),
  z.object({ kind: z.literal("issue"), forge, title: z.string(), body: z.string(), labels: z.array(z.string()) }),
  z.object({ kind: z.literal("comment"), forge, on: z.enum(["issue", "pull"]), number: z.number(), body: z.string() }),
]);
export type Ask = z.infer<typeof askSchema>;

const placeSchema = z.object({
  connectionId: z.string(),
  forge: z.string(),
  repository: z.string(),
  target: z.string(),
  branch: z.string(),
});
export type Place = z.infer<typeof placeSchema>;

/** One commit on `parent`, the target's head at the time, whose workspace is `tree`. */
const proposalSchema = z.object({ commit: z.string(), parent: z.string(), tree: z.string() });
export type Proposal = z.infer<typeof proposalSchema>;

/** The forge's ids of the review comments that are taken up. */
const comments = z.array(z.string()).optional();

const followUpSchema = z.object({
  because: z.enum(["conflict", "comments", "review", "loop"]),
  detail: z.string(),
  comments,
});

const intentSchema = z.discriminatedUnion("effect", [
  proposalSchema.extend({ effect: z.literal("push") }),
  followUpSchema.extend({ effect: z.literal("follow_up") }),
  z.object({ effect: z.enum(["branch", "open", "merge", "close", "post"]) }),
]);
export type Intent = z.infer<typeof intentSchema>;

const DELIVERY_WAITS = ["verdict", "verification", "acceptance", "forge", "loop", "turn", "hold"] as const;
export type DeliveryWait = (typeof DELIVERY_WAITS)[number];

function move<const Kind extends string, Shape extends z.ZodRawShape>(
  kind: Kind,
  shape: Shape,
): z.ZodObject<{ kind: z.ZodLiteral<Kind> } & Shape> {
  return z.object({ kind: z.literal(kind), ...shape }) as z.ZodObject<{ kind: z.ZodLiteral<Kind> } & Shape>;
}

/** The stage of a workflow that waits for the delivery. */
const requestSchema = z.object({ id: z.string(), workflowId: z.string(), stage: z.string() });
export type StageRequest = z.infer<typeof requestSchema>;

const moveSchema = z.discriminatedUnion("kind", [
  move("requested", { ask: askSchema, by: actorSchema, request: requestSchema.optional() }),
  move("placed", { place: placeSchema }),
  move("waiting", { for: z.enum(DELIVERY_WAITS) }),
  /** Committed before the effect is sent. Until an outcome follows, it is looked up before anything else is done. */
  move("intended", { intent: intentSchema }),
  move("pushed", proposalSchema.shape),
  move("opened", { number: z.number(), url: z.string() }),
  /** The commit's status and the pull request's body are those with this digest. */
  move("described", { digest: z.string(), isVerified: z.boolean() }),
  /** The result `tree` on top of the commit `onto`. `runIds` verify that. */
  move("rebased", { tree: z.string(), onto: z.string(), work: workSchema, runIds: z.array(z.string()) }),
  move("followed_up", { runId: z.string(), ...followUpSchema.shape, request: requestSchema.optional() }),
  /** A stage's run cannot be forked, so its workflow is told, and may loop back. */
  move("sent_back", { detail: z.string(), comments }),
  move("deferred", { detail: z.string() }),
  move("blocked", { detail: z.string() }),
  move("retried", { by: actorSchema }),
  move("abandoned", { by: actorSchema, reason: z.string().optional() }),
  move("delivered", {
    branch: z.string().optional(),
    commit: z.string().optional(),
    /** The blob that holds a patch file. */
    patch: z.string().optional(),
    number: z.number().optional(),
    url: z.string().optional(),
  }),
  /** `by` is a login on the forge, and absent when Belay merged. */
  move("merged", { commit: z.string(), by: z.string().optional(), isAsProposed: z.boolean() }),
  move("closed", { detail: z.string() }),
  move("emptied", { detail: z.string() }),
  move("reverted", { commit: z.string(), by: z.string() }),
]);
export type Move = z.infer<typeof moveSchema>;

export const deliveryMoved = event("delivery.moved", { deliveryId: z.string(), move: moveSchema });
