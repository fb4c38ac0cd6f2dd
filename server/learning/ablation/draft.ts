import { BelayError } from "@/server/base/errors";
import type { Ablation } from "@/server/database/generated/client";
import type { Component } from "@/server/harness/components";
import { resolveHarness } from "@/server/journal/harness";
import { versionSummary } from "../harness/history";
import type { Editing } from "../harness/save";
import { componentsOf } from "./read";
import { draftWithout } from "./start";

export interface RemovalDraft {
  version: number;
  basedOn: number;
  /** False when another version has become current since the ablation, and the draft is made from that one. */
  isMeasured: boolean;
}

export async function draftRemoval(
  editing: Editing,
  row: Ablation,
  component: Component,
  by: string,
): Promise<RemovalDraft> {
  const measured = componentsOf(row);
  if (!measured.includes(component)) {
    throw new BelayError("bad_input", `${row.id} did not switch ${component} off. Name one of ${measured.join(", ")}.`);
  }
  // A draft of a version that has been replaced would undo all that was saved since.
  const isReplaced = (await versionSummary(editing, row.version)).standing === "earlier";
  const basedOn = isReplaced ? await resolveHarness(editing) : row.version;
  const { version, changed } = await draftWithout(editing, basedOn, component, by);
  if (!changed) throw new BelayError("conflict", `The current version, ${basedOn}, has no ${component} any more.`);
  return { version, basedOn, isMeasured: !isReplaced };
}
