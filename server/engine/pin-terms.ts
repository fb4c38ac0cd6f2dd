import type { Contract } from "@/server/contract/contract";
import { pinHarness } from "@/server/journal/harness";
import type { Journal } from "@/server/journal/journal";
import type { Settings } from "@/server/machine/settings";
import type { PinnedTool } from "@/server/run/rights";
import type { Roots } from "@/server/workspace/roots";
import { pinModels, type Pinning } from "./pin-models";
import { pinTools } from "./pin-tools";

export type Terms = Awaited<ReturnType<typeof pinModels>> & {
  tools: PinnedTool[];
  harnessVersion: Pinning["harnessVersion"];
};
export type TermsRequest = Omit<Pinning, "settings" | "blobs" | "roots"> & {
  projectId: string;
  harness?: Parameters<typeof pinHarness>[1];
};

/** What a run's agent works with, as its first event holds it. For a contract, and for each stage of a workflow. */
export async function pinTerms(
  settings: Settings,
  journal: Journal,
  request: TermsRequest,
  contract: Contract,
  roots: Roots,
): Promise<Terms> {
  const harnessVersion = await pinHarness(
    { database: journal.database, projectId: request.projectId },
    request.harness,
  );
  const models = await pinModels(contract, { ...request, settings, blobs: journal.blobs, roots, harnessVersion });
  const tools = await pinTools(journal.database, request.projectId, contract, settings.allowHosts);
  return { ...models, tools, harnessVersion };
}
