import { z } from "zod";
import { baseSchema } from "./values";

export const UPLOAD_PATH = "/api/uploads";
/** Shorter than the time for which a blob that no run names is kept. */
export const UPLOAD_HOURS = 12;

const text = z.string().refine((each) => !/[\0\p{Cs}]/u.test(each), "must be valid Unicode, with no NUL character");
const line = text.max(4096);
const relativePath = line.refine(
  (path) => path.split("/").every((name) => !["", ".", "..", ".git"].includes(name)),
  "must be a path inside the source",
);

/** The files that a contract names beside its source. `content` says where the bytes of each are. */
const inputsSchema = z.object({
  hidden: z.array(
    z.object({
      check: line,
      path: line,
      files: z.array(z.object({ path: line, executable: z.boolean(), content: z.string().regex(/^[0-9a-f]+$/) })),
    }),
  ),
  replays: z.array(z.object({ id: line, content: z.string().regex(/^[0-9a-f]+$/) })),
});
export type UploadedInputs = z.infer<typeof inputsSchema>;

/** What the command line says in a bundle. A `content` is a git id. */
export const manifestSchema = inputsSchema.extend({
  origin: z
    .object({
      kind: z.enum(["repository", "folder"]),
      source: line,
      subfolder: relativePath.nullable(),
      ref: line.nullable(),
      commit: z
        .string()
        .regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/)
        .nullable(),
      withheld: z.array(relativePath).optional(),
      notes: z.array(text).max(20),
    })
    .optional(),
});
export type Manifest = z.infer<typeof manifestSchema>;

/** What the server keeps of a bundle. A `content` is a blob. */
export const uploadSchema = inputsSchema.extend({ base: baseSchema.optional() });
export type Upload = z.infer<typeof uploadSchema>;
