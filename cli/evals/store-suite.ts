import { BelayError, messageOf } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import type { CaseView } from "@/server/learning/evals/suites";
import type { Connection } from "../connect";
import { contractInput } from "../contract-input";
import { httpStatusOf } from "../exit";
import { tell } from "../output";
import type { FolderCase } from "./suite-folder";

export interface Destination {
  suite: string;
  project: string | undefined;
}

/** Stores the cases with their files. One that is unchanged stays as it is. */
export async function storeCases(
  connection: Connection,
  destination: Destination,
  cases: FolderCase[],
): Promise<(CaseView & { isNew: boolean })[]> {
  const stored = [];
  const told = new Set<string>();
  for (const { text, directory, ...about } of cases) {
    const { upload } = await contractInput(connection, text, directory);
    const input = { ...destination, ...about, contract: text, directory, upload };
    const { notes, ...saved } = await connection.api.cases.save.mutate(input).catch((error: unknown) => {
      if (httpStatusOf(error) !== 400) throw error;
      throw new BelayError("bad_input", `The case "${about.name}" cannot be stored. ${messageOf(error)}`);
    });
    for (const note of notes.filter((each) => !told.has(each))) tell(`belay: warning: ${about.name}: ${oneLine(note)}`);
    for (const note of notes) told.add(note);
    stored.push(saved);
  }
  return stored;
}

/** Removes the cases that are no longer in the suite's folder. Those made from runs never were. */
export async function removeOthers(
  { api }: Connection,
  destination: Destination,
  kept: FolderCase[],
): Promise<string[]> {
  const { items } = await api.cases.list.query(destination);
  const gone = items.filter(({ name, fromRunId }) => !fromRunId && !kept.some((each) => each.name === name));
  for (const { id } of gone) await api.cases.remove.mutate({ id });
  return gone.map(({ name }) => name);
}
