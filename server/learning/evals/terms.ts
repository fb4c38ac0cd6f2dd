import type { ParameterValues } from "@/server/contract/parameters";
import type { Database } from "@/server/database/connect";
import type { Eval, EvalCase } from "@/server/database/generated/client";
import type { Journal } from "@/server/journal/journal";
import type { Settings } from "@/server/machine/settings";
import type { Actor } from "@/server/run/records";
import type { Base, HiddenFile, ModelFacts } from "@/server/run/values";

/** Who acts, and in which project. */
export interface Acting {
  settings: Settings;
  journal: Journal;
  organisationId: string;
  projectId: string;
  author: Actor;
}

export interface InProject {
  database: Database;
  projectId: string;
}

/** All that a trial starts from. It names blobs and no folder, so the case outlives its source. */
export interface PinnedCase {
  contractText: string;
  objective: string;
  base: Base;
  hidden: HiddenFile[];
  /** The replay files that the contract names. */
  scripts: ModelFacts[];
  /** The model of the run that it was made from, which the contract need not name. */
  model?: string | undefined;
  parameters?: ParameterValues | undefined;
  /** A shell script that solves it. */
  reference?: string | undefined;
}

/** One side of a comparison. What it leaves out is the case's own. */
export interface Variant {
  label: string;
  model?: string | undefined;
  /** `built-in`, an ACP preset, or a command line. */
  agent?: string | undefined;
  /** The number of a harness version, fixed when the eval starts. */
  harness: number;
}

export interface EvalTerms {
  /** A `proof` has two variants: no work at all, and each case's reference solution. */
  purpose: "measure" | "proof";
  author: Actor;
  variants: Variant[];
  /** Of each case and variant. */
  trials: number;
  concurrency: number;
  maxUsd?: number | undefined;
  /** Rules on the sentences of every case, for every variant alike. */
  judge?: string | undefined;
  /** BELAY_MODEL as it was at the start. */
  defaultModel?: string | undefined;
  /** The replay files that `variants` and `judge` name. */
  scripts: ModelFacts[];
}

export const PROOF = { untouched: 0, reference: 1 } as const;

export function pinnedIn({ body }: Pick<EvalCase, "body">): PinnedCase {
  return JSON.parse(body) as PinnedCase;
}

export function termsIn({ terms }: Pick<Eval, "terms">): EvalTerms {
  return JSON.parse(terms) as EvalTerms;
}

export function blobsOfScripts(scripts: ModelFacts[]): string[] {
  return scripts.flatMap(({ script }) => script ?? []);
}
