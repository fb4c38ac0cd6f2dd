import { stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import type { MapView } from "@/server/api/routers/map";
import { BelayError } from "@/server/base/errors";
import { oneLine, visible } from "@/server/base/visible";
import { withConnection, type Api } from "../connect";
import { loadContract } from "../contract-file";
import { contractInput } from "../contract-input";
import { EXIT } from "../exit";
import { print, printJson, tell, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";

type Options = JsonOption & ProjectOption & { ref?: string; run?: string; path?: string; symbol?: string };

type Subject = Parameters<Api["map"]["get"]["mutate"]>[0];

export async function map(
  source: string | undefined,
  { json, run, ref, path, symbol, project }: Options,
): Promise<number> {
  if (run !== undefined && (source ?? ref) !== undefined) {
    throw new BelayError("bad_input", "A run has its own source and ref. Give only --run.");
  }
  const written = run === undefined ? await contractFor(source ?? ".", ref) : undefined;
  const ask = <Result>(use: (api: Api, subject: Subject) => Promise<Result>): Promise<Result> =>
    withConnection(async (connection) => {
      const input = written && (await contractInput(connection, written.text, written.directory));
      return use(connection.api, {
        project,
        runId: run,
        contract: input?.contract,
        directory: input?.directory,
        upload: input?.upload,
      });
    });
  if (path !== undefined || symbol !== undefined) {
    const found = await ask((api, subject) => api.map.open.mutate({ ...subject, path, symbol }));
    if (json) printJson(found);
    else print(visible(found.text));
    return EXIT.ok;
  }
  const view = await ask((api, subject) => api.map.get.mutate(subject));
  if (json) printJson(view);
  else {
    if (view.commit) tell(`At commit ${view.commit.slice(0, 12)}. Uncommitted work is left out, as it is from a run.`);
    print(visible(textOf(view)));
    for (const warning of view.warnings) tell(visible(`warning: ${warning}`));
  }
  return EXIT.ok;
}

async function contractFor(source: string, ref: string | undefined): Promise<{ text: string; directory: string }> {
  if (!(await stat(source).catch(() => undefined))?.isFile()) {
    return { text: JSON.stringify({ objective: "Map it.", workspace: { source, ref } }), directory: process.cwd() };
  }
  if (!/\.(ya?ml|json)$/i.test(source)) {
    throw new BelayError(
      "bad_input",
      `${source} is no folder or contract. To outline it, use "belay map --path ${source}".`,
    );
  }
  if (ref !== undefined) throw new BelayError("bad_input", "A contract has its own ref. Set workspace.ref there.");
  const { text, report } = await loadContract(source);
  if (report.problems.length > 0) throw new BelayError("bad_input", `${source} is not a valid contract.`);
  return { text, directory: dirname(resolve(source)) };
}

function textOf({ text, instructions, folders, skills }: MapView): string {
  const list = (lead: string, lines: string[]): string =>
    lines.length > 0 ? [lead, ...lines.map((line) => `- ${oneLine(line, 160)}`)].join("\n") : "";
  const parts = [
    text || "It has no files.",
    list("Instructions:", [
      ...instructions.map((file) => file.path),
      ...folders.map((folder) => `${folder}/, when touched`),
    ]),
    list(
      "Skills:",
      skills.map(({ name, folder, description }) => `${name} (${folder ?? "the project's"}): ${description}`),
    ),
  ];
  return parts.filter(Boolean).join("\n\n");
}
