import { oneLine } from "@/server/base/visible";
import type { ImprovementView, ProposalView } from "@/server/learning/loop/read";
import type { ProposalStatus } from "@/server/run/improvements";
import { withConnection } from "../connect";
import { improvementText, proposalText, standingOf } from "../evals/improvement-text";
import { EXIT } from "../exit";
import { print, printJson, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";
import { collect, localMinute, show as showList } from "./lists";

type Options = JsonOption & ProjectOption;
type Listing = Options & { suite?: string; limit?: number };

export async function list({ json, project, suite, limit = Infinity }: Listing): Promise<number> {
  const items = await withConnection(({ api }) =>
    collect((page) => api.improvements.list.query({ ...page, project, suite }), limit),
  );
  const none = 'There is no improvement loop yet. Start one with "belay improve SUITE".';
  return showList(items, json, none, ["IMPROVEMENT", "STATUS", "ROUNDS", "ACCEPTED", "STARTED", "SUITE"], (each) => [
    each.id,
    each.stop === "cancelled" || each.stop === "failed" ? each.stop : each.status,
    `${each.round}/${each.budget.rounds}`,
    `${each.counts.accepted}/${Object.values(each.counts).reduce((total, count) => total + count)}`,
    localMinute(each.createdAt),
    each.suite,
  ]);
}

export async function show(id: string, { json }: JsonOption): Promise<number> {
  const view = (await withConnection(({ api }) => api.improvements.get.query({ id }))) as ImprovementView;
  if (json) printJson(view);
  else print(improvementText(view));
  return EXIT.ok;
}

export async function proposals(options: Listing & { status?: ProposalStatus }): Promise<number> {
  const { json, project, suite, status, limit = Infinity } = options;
  const items = await withConnection(({ api }) =>
    collect((page) => api.proposals.list.query({ ...page, project, suite, status }), limit),
  );
  const none = 'There is no such proposal. "belay improve SUITE" asks for some.';
  return showList(items, json, none, ["PROPOSAL", "STATUS", "VERSION", "SUITE", "TITLE"], (each) => [
    each.id,
    standingOf(each),
    `${each.version ?? ""}`,
    each.suite,
    each.title,
  ]);
}

export async function proposal(id: string, { json }: JsonOption): Promise<number> {
  const view = (await withConnection(({ api }) => api.proposals.get.query({ id }))) as ProposalView;
  if (json) printJson(view);
  else print(proposalText(view));
  return EXIT.ok;
}

export function skills(suite: string, { json, project, history }: Options & { history?: boolean }): Promise<number> {
  return withConnection(async ({ api }) => {
    if (!history) {
      const { current } = await api.improvements.skills.query({ suite, project, limit: 1 });
      return showList(current, json, "Its proposer has no skills.", ["SKILL", "VERSION", "TEXT"], (each) => [
        each.name,
        `${each.version}`,
        oneLine(each.text),
      ]);
    }
    const versions = await collect((page) => api.improvements.skills.query({ ...page, suite, project }), Infinity);
    return showList(versions, json, "No skill has been revised.", ["SKILL", "VERSION", "BY", "TEXT"], (each) => [
      each.name,
      `${each.version}`,
      oneLine(each.savedBy),
      oneLine(each.text) || "(removed)",
    ]);
  });
}

export async function saveSkill(
  suite: string,
  name: string,
  text: string,
  { json, project }: Options,
): Promise<number> {
  const saved = await withConnection(({ api }) => api.improvements.saveSkill.mutate({ suite, project, name, text }));
  const skill = saved.current.find((each) => each.name === name);
  if (json) printJson(saved);
  else print(skill ? `The skill ${name} is at version ${skill.version}.` : `The proposer now has no skill ${name}.`);
  return EXIT.ok;
}
