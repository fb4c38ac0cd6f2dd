import { parseContract } from "@/server/contract/parse";
import { findJudges } from "../find";

export const json = (value) => JSON.stringify(value, null, 2);

/** The judges of one check. In `work`, null deletes a file. `held` has each edit's kind, or its merged text. */
export async function judge(run, base, work, { changes = undefined } = {}) {
  const parsed = parseContract(json({ objective: "Fix it.", acceptance: [{ name: "c", run: "true" }] }));
  if (parsed.ok === false) throw new Error(parsed.problems[0].message);
  parsed.contract.acceptance.checks[0].run = run;
  const reader = (files) => async (path) => (typeof files[path] === "string" ? Buffer.from(files[path]) : undefined);
  const changeOf = (path) => (work[path] === null ? "deleted" : path in base ? "modified" : "added");
  const judges = await findJudges({
    contract: parsed.contract,
    changes: changes ?? Object.keys(work).map((path) => ({ path, change: changeOf(path) })),
    basePaths: Object.keys(base),
    readBase: reader(base),
    readResult: reader({ ...base, ...work }),
  });
  const shown = (guarded) => (guarded.kind === "merged" ? Buffer.from(guarded.bytes).toString() : guarded.kind);
  return { ...judges, held: Object.fromEntries(judges.edits.map(({ path, guarded }) => [path, shown(guarded)])) };
}
