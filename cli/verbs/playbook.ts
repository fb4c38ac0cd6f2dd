import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { readCount, readUsd } from "@/server/contract/quantities";
import { Refusal } from "@/server/contract/scalar";
import type { Edit } from "@/server/harness/curate";
import { bulletLine } from "@/server/harness/playbook";
import { counted, formatUsd } from "@/server/receipt/figures";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, table, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";
import { toldOfSave } from "./harnesses";

type Options = JsonOption & ProjectOption;

export async function show({ json, project }: Options): Promise<number> {
  const found = await withConnection(({ api }) => api.playbook.get.query({ project }));
  const { reflector, bullets, edits, pruned, digest } = found;
  const rows = edits.map((edit) => [edit.runId, String(edit.number), edit.fate, wordsOf(edit)]);
  const doubts = new Set(edits.flatMap(({ runId, exposure }) => (exposure ? [`warning: ${runId}: ${exposure}`] : [])));
  const lines = [
    reflector ? `The reflector is ${reflector.model}, after a ${reflector.after}.` : "The project has no reflector.",
    ...(bullets.length > 0 ? bullets.map(bulletLine) : ["The playbook has no bullets."]),
    ...pruned.map(({ id, because, text }) => `Pruned (${because}): [${id}] ${text}`),
    ...doubts,
  ].map((line) => oneLine(line));
  if (rows.length > 0) {
    lines.push(
      `\nThat includes ${counted(rows.length, "model-made edit")}, which no run gets before "belay playbook save --seen ${digest}".`,
      table([["RUN", "EDIT", "FATE", "WHAT"], ...rows]),
    );
  }
  if (json) printJson(found);
  else print(lines.join("\n"));
  return EXIT.ok;
}

export async function set(
  options: Options & { model: string; after?: "finish" | "review" | "request"; usd?: string },
): Promise<number> {
  const { json, project, model, after } = options;
  const usd = options.usd === undefined ? undefined : valueOf(readUsd(options.usd));
  const saved = await withConnection(({ api }) => api.playbook.setReflector.mutate({ project, model, after, usd }));
  if (json) printJson(saved);
  else
    print(oneLine(`${saved.model} looks back on a run after its ${saved.after}, for up to ${formatUsd(saved.usd)}.`));
  return EXIT.ok;
}

export async function off({ json, project }: Options): Promise<number> {
  const result = await withConnection(({ api }) => api.playbook.removeReflector.mutate({ project }));
  if (json) printJson(result);
  else print("The project has no reflector now.");
  return EXIT.ok;
}

export async function reflect(runId: string, { json }: JsonOption): Promise<number> {
  const reflection = await withConnection(({ api }) => api.playbook.reflect.mutate({ runId }));
  const { state, edits, note } = reflection;
  if (json) printJson(reflection);
  else print(state === "done" ? edits.map(wordsOf).join("\n") || "It proposed no edit." : oneLine(`${state}: ${note}`));
  return state === "done" ? EXIT.ok : EXIT.notVerified;
}

export async function dismiss(runId: string, edit: string, { json }: JsonOption): Promise<number> {
  const number = valueOf(readCount(edit));
  const result = await withConnection(({ api }) => api.playbook.dismiss.mutate({ runId, number }));
  if (json) printJson(result);
  else print(`Dismissed edit ${number} of ${runId}.`);
  return EXIT.ok;
}

export async function save(options: Options & { draft?: boolean; seen?: string }): Promise<number> {
  const { project, draft, seen } = options;
  return toldOfSave(await withConnection(({ api }) => api.playbook.save.mutate({ project, draft, seen })), options);
}

function wordsOf(edit: Edit): string {
  return oneLine(`${edit.op} [${edit.id}]${"text" in edit ? ` ${edit.text}` : ""}`);
}

function valueOf(read: number | Refusal): number {
  if (read instanceof Refusal) throw new BelayError("bad_input", read.message);
  return read;
}
