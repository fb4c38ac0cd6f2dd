import { z } from "zod";
import { oneLine } from "@/server/base/visible";
import { MAX_TIES, tiesIn, tiesTo } from "@/server/memory/ties";
import { exposureOf } from "@/server/memory/trust";
import { MAX_MEMORY_CHARACTERS, MAX_TOPIC_CHARACTERS, noteId, wordingOf } from "@/server/run/memory";
import { hasAgentInSandbox } from "@/server/run/outside";
import { memorySchema, type Memory } from "@/server/run/records";
import { saveCheckpoint } from "../checkpoint";
import { defineTool, type Tool, type ToolResult, type Workplace } from "../tool";

/** Each may have to be read by a person. */
const MAX_FOR_PROJECT = 50;

export const rememberTool: Tool = defineTool({
  name: "remember",
  description:
    "Keep a note for later attempts, which do not see this conversation. A decision also goes on the receipt, with its reason. A lesson is also for later runs of this project. /belay/progress.md lists your notes.",
  risk: "reversible",
  target: "none",
  input: z.strictObject({
    kind: memorySchema.shape.kind,
    text: z.string().min(1).max(MAX_MEMORY_CHARACTERS).regex(/\S/, "must not be blank"),
    reason: z.string().max(MAX_MEMORY_CHARACTERS).optional(),
    scope: memorySchema.shape.scope.describe("project: for later runs too. The default for a lesson."),
    files: z.array(z.string()).max(MAX_TIES).optional().describe("It holds only until one of these changes."),
    topic: z.string().max(MAX_TOPIC_CHARACTERS).optional().describe("It replaces older notes on this topic."),
    replaces: z.string().optional().describe("The id of a memory that is no longer right."),
  }),
  async run({ files: paths, ...note }, workplace) {
    const { run } = workplace.recorder;
    const replaced = note.replaces ? await scopeOf(workplace, note.replaces) : "run";
    if (!replaced)
      return refusal(`No current memory has the id "${oneLine(note.replaces ?? "", 40)}". recall gives the ids.`);
    const forProject = run.memories.filter((each) => each.scope === "project");
    // The newer of two duplicates stands, so it must not take the older one away from the project.
    const isRepeat = forProject.some(({ text }) => wordingOf(text) === wordingOf(note.text));
    const scope = note.scope ?? (note.kind === "lesson" || isRepeat ? "project" : replaced);
    if (scope === "project" && forProject.length >= MAX_FOR_PROJECT) {
      return refusal(`A run may keep ${MAX_FOR_PROJECT} notes for the project. Give this one the scope "run".`);
    }

    // Such an agent changes files between its calls.
    if (hasAgentInSandbox(run) && (paths || note.kind === "fact")) await saveCheckpoint(workplace, undefined);
    const snapshot = { store: workplace.store, tree: workplace.recorder.run.tree };
    const files = paths ? await tiesTo(snapshot, paths) : note.kind === "fact" ? await tiesIn(snapshot, note.text) : [];
    if ("missing" in files) {
      return refusal(
        `${oneLine(files.missing, 200)} is not among the workspace's files, or is ignored. Name another, or none.`,
      );
    }

    const memory: Memory = { ...note, ...(scope === "project" && { scope }), ...(files.length > 0 && { files }) };
    const condition = exposureOf(run)
      ? "once a person approves it"
      : "once this run is verified, or a person approves it";
    const output = [
      "Noted.",
      ...(scope === "project" ? [`Later runs get it ${condition}.`] : []),
      ...(files.length > 0 ? [`It holds until a change to ${files.map(({ path }) => path).join(" or ")}.`] : []),
    ].join(" ");
    return { ok: true, output, events: [{ type: "memory.recorded", ...memory }] };
  },
});

/** Of one of the run's notes, or of an active memory of its project. */
async function scopeOf({ journal, recorder: { run } }: Workplace, id: string): Promise<Memory["scope"]> {
  const note = run.memories.find((_, index) => noteId(index) === id);
  if (note) return note.scope ?? "run";
  const where = { id, projectId: run.projectId, scope: "project", status: "active" };
  return /^\w{1,40}$/.test(id) && (await journal.database.prisma.memory.count({ where })) > 0 ? "project" : undefined;
}

function refusal(error: string): ToolResult {
  return { ok: false, error: `Nothing was noted. ${error}` };
}
