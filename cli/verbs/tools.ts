import { oneLine, visible } from "@/server/base/visible";
import { formatProblem } from "@/server/contract/parse";
import { withConnection } from "../connect";
import { readText } from "../contract-file";
import { EXIT } from "../exit";
import { print, printJson, table, tell, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";

const MAX_ACTION_LENGTH = 100;

export async function listTools({ json, project }: JsonOption & ProjectOption): Promise<number> {
  const { items } = await withConnection(({ api }) => api.tools.list.query({ project }));
  const rows = items.map(({ name, kind, risk, secrets, action }) => [
    name,
    kind,
    risk ?? "by tool",
    secrets.join(","),
    oneLine(action, MAX_ACTION_LENGTH),
  ]);
  if (json) printJson(items);
  else if (items.length === 0) tell('No tools are registered. Add one with "belay tools add FILE".');
  else print(table([["TOOL", "KIND", "RISK", "SECRETS", "CALLS"], ...rows]));
  return EXIT.ok;
}

export async function addTools(file: string, { json, project }: JsonOption & ProjectOption): Promise<number> {
  const text = await readText(file, "tools file");
  return withConnection(async ({ api }) => {
    const { valid, problems } = await api.tools.check.mutate({ text, project });
    for (const problem of problems) tell(visible(formatProblem(file, problem)));
    const { saved } = valid ? await api.tools.save.mutate({ text, project }) : { saved: [] };
    if (json) printJson({ saved, problems });
    else for (const { name, replaced } of saved) print(`${replaced ? "Replaced" : "Registered"} ${name}.`);
    return valid ? EXIT.ok : EXIT.badInput;
  });
}

export async function removeTool(name: string, { json, project }: JsonOption & ProjectOption): Promise<number> {
  const removed = await withConnection(({ api }) => api.tools.remove.mutate({ name, project }));
  if (json) printJson(removed);
  else print(`Removed ${removed.name}.`);
  return EXIT.ok;
}
