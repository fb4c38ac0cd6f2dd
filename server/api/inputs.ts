import { isAbsolute } from "node:path";
import { z } from "zod";
import { isMisreadUtf16, MISREAD_UTF16 } from "@/server/base/decode";
import { parameterValueSchema } from "@/server/contract/parameters";
import { MAX_SECRETS, SECRET_NAME } from "@/server/secrets/limits";

/** Postgres cannot store NUL or half a surrogate pair in a text column. */
export const storableText: z.ZodString = z.string().refine((text) => !/[\0\p{Cs}]/u.test(text), {
  error: ({ input }) =>
    isMisreadUtf16(String(input)) ? MISREAD_UTF16 : "must be valid Unicode, with no NUL character",
});

export const id: z.ZodString = storableText.min(1).max(100);
export const idOrEmail: z.ZodString = storableText.trim().min(1).max(254).describe("Its id, or the e-mail address.");
export const directory: z.ZodString = storableText.max(4096).refine(isAbsolute, "must be an absolute path");
export const reason: z.ZodString = z.string().trim().min(1, "must not be empty").max(4000);

const MAX_REVIEW_MS = 86_400_000;
/** Time that a person spent on a review. */
export const reviewMs: z.ZodInt = z.int().min(0).max(MAX_REVIEW_MS, `must be ${MAX_REVIEW_MS} (24 hours) at most`);

export const harnessVersion: z.ZodType<string | number, string | number> = z
  .union([storableText.max(300), z.int32().min(0)])
  .describe('A harness version: its number, its digest, "current" or "built-in".');

export const secretName: z.ZodString = z
  .string()
  .regex(SECRET_NAME, "must be up to 100 letters, digits and _, and not start with a digit");
/** The BELAY_SECRET_* values that the operator's command line gives to one run. */
export const givenSecrets = z
  .record(secretName, z.string())
  .refine((secrets) => Object.keys(secrets).length <= MAX_SECRETS, `must be ${MAX_SECRETS} at most`);

/** Values for what a contract or workflow declares under `parameters`, which checks them. */
export const givenParameters = z
  .record(z.string().max(100), parameterValueSchema.nullable())
  .describe("Values for the declared parameters, by name.");

export const MAX_PAGE = 200;
export const CURSOR_RULE = "must be the nextCursor of the page before";

export const paging = {
  cursor: z
    .string()
    .regex(/^\d{1,15}$/, CURSOR_RULE)
    .nullish(),
  limit: z.int().min(1).max(MAX_PAGE).default(50),
};

export interface Paging {
  cursor?: string | null | undefined;
  limit: number;
}

export interface Page<Item> {
  items: Item[];
  nextCursor: string | null;
}

/** Newest first. `find` is given the query for one row more than the page holds, which shows whether there is another. */
export async function pageOf<Row extends { number: bigint }, Item>(
  { cursor, limit }: Paging,
  find: (query: { where: { number?: { lt: bigint } }; orderBy: { number: "desc" }; take: number }) => Promise<Row[]>,
  toItem: (row: Row) => Item,
): Promise<Page<Item>> {
  const rows = await find({
    where: cursor ? { number: { lt: BigInt(cursor) } } : {},
    orderBy: { number: "desc" },
    take: limit + 1,
  });
  const shown = rows.slice(0, limit);
  return { items: shown.map(toItem), nextCursor: rows.length > limit ? String(shown.at(-1)?.number) : null };
}

export const version: z.ZodInt = z
  .int()
  .min(1)
  .max(2 ** 31 - 1);

/** By position, for a list with no number to go by. */
export async function pageAt<Item>(
  { cursor, limit }: Paging,
  find: (page: { skip: number; take: number }) => Promise<Item[]>,
): Promise<Page<Item>> {
  const skip = Number(cursor ?? 0);
  const found = await find({ skip, take: limit + 1 });
  return { items: found.slice(0, limit), nextCursor: found.length > limit ? String(skip + limit) : null };
}
