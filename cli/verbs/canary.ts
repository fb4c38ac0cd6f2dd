import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import type { CanaryView } from "@/server/learning/promotion/read-canary";
import {
  CANARY_SIDES,
  countedOn,
  formatEvidence,
  ROLLBACK_EVIDENCE,
  type CanaryTerms,
  type SideTally,
} from "@/server/run/canary";
import { countForCanaries } from "../after-review";
import { withConnection, type Connection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, table, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";
import { collect, localMinute, show } from "./lists";

type Options = JsonOption & ProjectOption & { reason?: string };

export interface TermOptions {
  share?: number;
  runs?: number;
  activate?: boolean;
}

export function termsFrom({ share, runs, activate }: TermOptions): Partial<CanaryTerms> {
  return { share, runs, onceHeld: activate ? "activate" : undefined };
}

export async function start(version: string, options: Options & TermOptions): Promise<number> {
  const wanted = { project: options.project, version, ...termsFrom(options) };
  return report(await withConnection(({ api }) => api.canaries.start.mutate(wanted)), options);
}

export async function showOne(id: string | undefined, options: Options): Promise<number> {
  return report(await withConnection((connection) => named(connection, id, options)), options);
}

export async function list({ json, project }: Options): Promise<number> {
  const items = await withConnection(({ api }) =>
    collect((page) => api.canaries.list.query({ ...page, project }), Infinity),
  );
  const score = (side: SideTally): string => `${side.passed} of ${countedOn(side)}`;
  return show(
    items,
    json,
    'No canary yet. Start one with "belay canary start VERSION".',
    ["CANARY", "STATE", "VERSION", "PASSED", "BESIDE", "PASSED", "STARTED"],
    ({ id, status, version, baseline, tally, startedAt }) => [
      id,
      status.replace("_", " "),
      `${version}`,
      score(tally.canary),
      `${baseline}`,
      score(tally.current),
      localMinute(startedAt),
    ],
  );
}

export function deciding(
  verb: "promote" | "stop" | "dismiss",
): (id: string | undefined, options: Options) => Promise<number> {
  return async (id, options) => {
    const decided = await withConnection(async (connection) => {
      const decision = { id: (await named(connection, id, options)).id, reason: options.reason };
      return connection.api.canaries[verb].mutate(decision);
    });
    return report(decided, options);
  };
}

async function named(connection: Connection, id: string | undefined, { project }: Options): Promise<CanaryView> {
  const { api } = connection;
  await countForCanaries(connection);
  if (id !== undefined) return api.canaries.get.query({ id });
  const [latest] = (await api.canaries.list.query({ project, limit: 1 })).items;
  if (latest) return latest;
  throw new BelayError("not_found", 'The project has had no canary. Start one with "belay canary start VERSION".');
}

function report(canary: CanaryView, { json }: JsonOption): number {
  if (json) printJson(canary);
  else print(canaryText(canary));
  return EXIT.ok;
}

function canaryText({ id, sentence, version, baseline, tally, evidence }: CanaryView): string {
  const rows = CANARY_SIDES.map((side) => {
    const { passed, failed, rejected, fault, cancelled, open } = tally[side];
    const counts = [side === "canary" ? version : baseline, passed, failed, rejected, fault, cancelled, open];
    return [side, ...counts.map(String)];
  });
  return [
    `${id}: ${oneLine(sentence, 1000)}`,
    table([["SIDE", "VERSION", "PASSED", "FAILED", "REJECTED", "FAULTS", "CANCELLED", "OPEN"], ...rows]),
    `Evidence that it is worse: ${formatEvidence(evidence)}. A canary is rolled back at ${ROLLBACK_EVIDENCE}.`,
  ].join("\n");
}
