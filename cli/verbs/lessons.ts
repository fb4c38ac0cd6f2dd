import { oneLine, visible } from "@/server/base/visible";
import type { ChangeView, LessonView } from "@/server/learning/ladder/read";
import { MAX_LESSON_CHARACTERS, type Step } from "@/server/run/lessons";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, table, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";
import { readProse } from "../written-file";
import { collect, localMinute } from "./lists";
import { replayText } from "./policy";

type Options = JsonOption & ProjectOption;

const MAX_FILE_BYTES = 4 * MAX_LESSON_CHARACTERS;

export async function list({ json, project }: Options): Promise<number> {
  const { offers, lessons } = await withConnection(async ({ api }) => ({
    offers: (await api.lessons.offers.query({ project })).items,
    lessons: await collect((page) => api.lessons.list.query({ ...page, project }), Infinity),
  }));
  const rows = offers.map(({ patternKey, step, title, sentence }) => [
    patternKey,
    step,
    `${oneLine(title)}. ${sentence}`,
  ]);
  const offered = rows.length > 0 ? table([["PATTERN", "OFFERED", "FAILURE"], ...rows]) : "No step is offered.";
  if (json) printJson({ offers, lessons });
  else print([offered, ...lessons.map(lessonText)].join("\n\n"));
  return EXIT.ok;
}

export async function show(patternKey: string, { json, project }: Options): Promise<number> {
  const ladder = await withConnection(({ api }) => api.lessons.ladder.query({ patternKey, project }));
  const offer = ladder.offer ? ` Offered: ${ladder.offer}.` : "";
  const head = `${oneLine(ladder.title)}\n${ladder.sentence}${offer}`;
  if (json) printJson(ladder);
  else print([head, ...ladder.lessons.map(lessonText)].join("\n\n"));
  return EXIT.ok;
}

export async function draft(patternKey: string, step: Step, { json, project }: Options): Promise<number> {
  const { drafts } = await withConnection(({ api }) => api.lessons.ladder.query({ patternKey, project }));
  if (json) printJson({ text: drafts[step] });
  else print(visible(drafts[step]).trimEnd());
  return EXIT.ok;
}

export async function adopt(
  patternKey: string,
  step: Step,
  file: string,
  { json, project, dryRun }: Options & { dryRun?: boolean },
): Promise<number> {
  const input = { patternKey, step, project, text: await readProse(file, MAX_FILE_BYTES) };
  if (dryRun) {
    const checked = await withConnection(({ api }) => api.lessons.check.mutate(input));
    if (json) printJson(checked);
    else print(`${visible(file)} can be adopted.${checked.replay ? `\n${replayText(checked.replay)}` : ""}`);
    return EXIT.ok;
  }
  const adopted = await withConnection(({ api }) => api.lessons.adopt.mutate(input));
  if (json) printJson(adopted);
  else print(`Adopted ${adopted.id}: ${changeText(adopted.change)}`);
  return EXIT.ok;
}

export async function dismiss(patternKey: string, { json, project }: Options): Promise<number> {
  const dismissed = await withConnection(({ api }) => api.lessons.dismiss.mutate({ patternKey, project }));
  if (json) printJson(dismissed);
  else print("Dismissed. The offer returns if the failure keeps recurring.");
  return EXIT.ok;
}

export async function withdraw(id: string, { json }: JsonOption): Promise<number> {
  const withdrawn = await withConnection(({ api }) => api.lessons.withdraw.mutate({ id }));
  if (json) printJson(withdrawn);
  else print(`Withdrew ${id}. Runs that start from now on do not get its check.`);
  return EXIT.ok;
}

function lessonText({ id, step, patternKey, title, change, adoptedAt, isInForce, outcome }: LessonView): string {
  return [
    `${id}: ${step} for ${patternKey} (${oneLine(title)})`,
    `  ${localMinute(adoptedAt)}${isInForce ? "" : ", no longer in force"}: ${changeText(change)}`,
    `  ${outcome.sentence}`,
  ].join("\n");
}

function changeText(change: ChangeView): string {
  switch (change.kind) {
    case "harness":
      return `${change.path} in harness version ${change.version}.`;
    case "checks":
      return oneLine(`${change.checks.join(", ")}, in runs of ${change.contracts?.join(", ") ?? "every contract"}.`);
    case "policy": {
      const { changed, calls } = change.replay;
      const replayed = `It would have changed ${changed} of ${calls} past calls.`;
      return oneLine(`${change.rules.join(", ")} in version ${change.version} of the policy. ${replayed}`);
    }
  }
}
