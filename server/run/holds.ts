import { z } from "zod";

/** A `pause` halts runs at their next step. A `stop`, the stop switch, halts a run only where it would send an effect. */
const HOLD_KINDS = ["pause", "stop"] as const;
export type HoldKind = (typeof HOLD_KINDS)[number];

/** A hold on many runs, as each of their journals names it. */
export const holdMarkSchema = z.object({
  id: z.string(),
  kind: z.enum(HOLD_KINDS),
  scope: z.enum(["organisation", "project", "workflow"]),
  /** Of the project. Absent for the organisation. */
  project: z.string().optional(),
  workflow: z.string().optional(),
});
export type HoldMark = z.infer<typeof holdMarkSchema>;

/** What it covers, such as `the project Billing`. */
export function scopeWords({ project, workflow }: Omit<HoldMark, "id">): string {
  if (workflow !== undefined) return `the workflow ${workflow}`;
  return project === undefined ? "the whole organisation" : `the project ${project}`;
}

/** Such as `the pause of the project Billing`. */
export function holdWords(hold: Omit<HoldMark, "id">): string {
  return `the ${hold.kind === "stop" ? "stop switch" : "pause"} of ${scopeWords(hold)}`;
}

/** The command that lifts it. */
export function liftCommand({ kind, project, workflow }: Omit<HoldMark, "id">): string {
  const option = (name: string, value: string | undefined): string[] =>
    value === undefined ? [] : [`--${name}`, /^[\w.-]+$/.test(value) ? value : `'${value.replaceAll("'", "'\\''")}'`];
  const scope = project === undefined ? ["--all"] : [...option("project", project), ...option("workflow", workflow)];
  return ["belay", kind === "stop" ? "release" : "resume", ...scope].join(" ");
}

/** A `run.paused` or `run.resumed` event in a few words. */
export function pauseWords(event: { type: string; by: { name: string }; hold?: HoldMark | undefined }): string {
  const { type, by, hold } = event;
  if (!hold) return `${type === "run.paused" ? "Paused" : "Resumed"} by ${by.name}`;
  return type === "run.paused"
    ? `Held by ${holdWords(hold)}, which ${by.name} set`
    : `${by.name} lifted ${holdWords(hold)}`;
}
