import { z } from "zod";
import { choice, filePattern, optional, text } from "../fields";

/** SARIF's levels, mildest first. */
export const LEVELS = ["note", "warning", "error"] as const;

export const writtenScan = z.union([
  text,
  z.strictObject({
    run: text.describe("The scanner's command."),
    report: optional(filePattern, "The path or glob of the SARIF that it writes. Default: its standard output."),
    level: optional(choice(LEVELS), "The mildest finding that counts: `note`, `warning` or `error`. Default: `note`."),
  }),
]);

export const scanCheckSchema = z.object({
  kind: z.literal("scan"),
  run: z.string(),
  report: z.string().optional(),
  level: z.enum(LEVELS),
});
export type ScanCheck = z.infer<typeof scanCheckSchema>;

export function normaliseScan(given: z.output<typeof writtenScan>): ScanCheck {
  const { run, report, level = "note" } = typeof given === "string" ? { run: given } : given;
  return { kind: "scan", run, report, level };
}

export function describeScan({ run, level }: ScanCheck): string {
  return `scan ${run} finds nothing new since the base${level === "note" ? "" : `, at level ${level} or above`}`;
}
