import { isTable, listOf, restore, same, setAt, type Table, valueAt } from "@/server/base/tables";
import type { Context, Manifest } from "./manifest";
import { requirementName } from "./python";

/** Only what the product itself needs may be dropped. The other lists hold the tools. */
const RUNTIME_LIST = /^(dependencies|require|project dependencies|tool poetry dependencies)$/;

export function entriesOf(list: unknown): [name: string, spec: unknown][] {
  if (isTable(list)) return Object.entries(list);
  return listOf(list).map((spec) => [typeof spec === "string" ? requirementName(spec) : JSON.stringify(spec), spec]);
}

function listsOfBoth(manifest: Manifest, work: Table, base: Table): string[][] {
  return [...manifest.lists(base), ...manifest.lists(work)];
}

export function restoreLists(manifest: Manifest, work: Table, base: Table): void {
  for (const keys of listsOfBoth(manifest, work, base)) restore(work, base, keys);
}

/** Keeps the dependencies that the work may add or drop, and puts the others back as the base had them. */
export function guardLists(
  manifest: Manifest,
  work: Table,
  base: Table,
  context: Context,
): { restored: boolean; dropped: boolean } {
  const outcome = { restored: false, dropped: false };
  const lists = listsOfBoth(manifest, work, base);
  const [everyOld, everyNew] = [base, work].map((side) => lists.flatMap((keys) => entriesOf(valueAt(side, keys))));
  for (const keys of lists) {
    const list = valueAt(work, keys) ?? valueAt(base, keys);
    const [before, after] = [entriesOf(valueAt(base, keys)), entriesOf(valueAt(work, keys))];
    const has = (entries: typeof before, entry: (typeof before)[number]): boolean =>
      entries.some((each) => same(each, entry));
    const names = (entries: typeof before, name: string): boolean => entries.some(([each]) => each === name);

    // A dependency may move between lists, but not change on the way.
    const allowed = after.filter(
      (entry) => has(everyOld!, entry) || (!names(everyOld!, entry[0]) && manifest.mayAdd(...entry, context)),
    );
    const gone = before.filter((entry) => !has(everyNew!, entry));
    const lost = gone.filter(
      ([name]) => !RUNTIME_LIST.test(keys.join(" ")) || names(everyNew!, name) || context.isTool(name),
    );
    outcome.dropped ||= gone.length > lost.length;
    if (allowed.length === after.length && lost.length === 0) continue;
    outcome.restored = true;
    const entries = [...allowed, ...lost];
    if (entries.length === before.length && entries.every((entry) => has(before, entry))) restore(work, base, keys);
    else setAt(work, keys, isTable(list) ? Object.fromEntries(entries) : entries.map(([, spec]) => spec));
  }
  return outcome;
}
