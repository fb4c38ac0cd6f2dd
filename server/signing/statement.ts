import canonicalize from "canonicalize";
import { z } from "zod";
import { parseJson } from "@/server/base/json";
import { beforeReview } from "@/server/receipt/approval-sentences";
import type { Receipt } from "@/server/receipt/receipt";
import { VERDICTS } from "@/server/run/records";

const STATEMENT_TYPE = "https://in-toto.io/Statement/v1";
const PREDICATE_TYPE = "urn:belay:receipt:v1";

/** A review or a delivery does not change what was proved, so it is not signed. */
export type SignedReceipt = Omit<Receipt, "review" | "deliveries">;

export interface Statement {
  _type: typeof STATEMENT_TYPE;
  subject: [{ name: string; digest: { gitTree: string } }];
  predicateType: typeof PREDICATE_TYPE;
  predicate: SignedReceipt;
}

/** What a reader relies on. The rest may grow from one version of Belay to the next. */
const statementSchema = z
  .object({
    _type: z.literal(STATEMENT_TYPE),
    subject: z.tuple([z.object({ digest: z.object({ gitTree: z.string() }) })]),
    predicateType: z.literal(PREDICATE_TYPE),
    predicate: z.object({
      runId: z.string(),
      name: z.string(),
      verdict: z.enum(VERDICTS),
      resultTree: z.string(),
      base: z.object({ commit: z.string().nullable(), tree: z.string() }),
      contract: z.object({ digest: z.string() }),
      sandbox: z.object({ isolated: z.boolean() }),
      journalHead: z.object({ seq: z.int().positive(), hash: z.string() }),
      finishedAt: z.string(),
    }),
  })
  .refine(({ subject, predicate }) => subject[0].digest.gitTree === predicate.resultTree);

export function statementOf({ review: _review, deliveries: _deliveries, ...receipt }: Receipt): Statement {
  const predicate = { ...receipt, approvalRequired: receipt.approvalRequired.map(beforeReview) };
  return {
    _type: STATEMENT_TYPE,
    subject: [{ name: predicate.runId, digest: { gitTree: predicate.resultTree } }],
    predicateType: PREDICATE_TYPE,
    predicate,
  };
}

/** Undefined when the payload is anything but a statement of a receipt. */
export function readStatement(payload: Buffer): Statement | undefined {
  const json = parseJson(payload.toString());
  return statementSchema.safeParse(json).success ? (json as Statement) : undefined;
}

/**
 * RFC 8785 JSON. That has no form for half a surrogate pair, and strict parsers refuse one, so it becomes U+FFFD.
 * The journal's head still binds the exact text.
 */
export function canonicalJson(value: unknown): string {
  // JSON.stringify escapes a surrogate only when it stands alone.
  const wellFormed = JSON.stringify(value ?? null).replace(/\\(\\|ud[89a-f][0-9a-f]{2})/g, (escape, escaped) =>
    escaped === "\\" ? escape : "\ufffd",
  );
  return canonicalize(JSON.parse(wellFormed)) as string;
}
