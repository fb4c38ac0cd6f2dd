import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { cannotFail } from "@/server/contract/cannot-fail";
import type { Check, Contract } from "@/server/contract/contract";
import { quote } from "@/server/contract/findings";
import { parseContract } from "@/server/contract/parse";
import { pathMatcher } from "@/server/policy/paths";
import { findJudges, type Work } from "@/server/verify/judges/find";

/** What is valid in a draft, but probably worth less than it looks. `paths` are the repository's files. */
export function doubtsAbout(text: string, paths: string[]): string[] {
  const parsed = parseContract(text);
  if (!parsed.ok) return [];
  const { acceptance, constraints } = parsed.contract;
  const idle = acceptance.checks.filter((check) => !cannotFail(check) && onlySucceeds(check));
  const unmatched = constraints.protect.filter((glob) => !glob.startsWith("!") && !paths.some(pathMatcher([glob])));
  return [
    ...parsed.warnings.map(({ message }) => message.replace(/^[a-z]/, (first) => first.toUpperCase())),
    ...idle.map(({ name }) => `The check ${quote(name)} cannot fail, so it is no evidence.`),
    ...unmatched.map((glob) => `The protected path ${quote(glob)} matches no file of the repository.`),
  ];
}

/** The parser lets a plain `true` or `echo` be, as a person's placeholder. Behind a swallowed failure, it sees them. */
function onlySucceeds(check: Check): boolean {
  return cannotFail({ ...check, report: undefined, run: `false || true\n${check.run}` });
}

/** What code held before and no longer does. A person must not have to find that in a diff. */
export function loosened(before: Contract, after: Contract): string[] {
  const gone = (what: string, pick: (contract: Contract) => string[]): string[] =>
    pick(before)
      .filter((each) => !pick(after).includes(each))
      .map((each) => `This draft drops ${what} ${quote(each)}.`);
  const wasInScope = pathMatcher(before.scope.paths);
  const wider = after.scope.paths.filter(
    (path) => !path.startsWith("!") && !before.scope.paths.includes(path) && !wasInScope(path),
  );
  const checksOf = ({ acceptance }: Contract): { name: string }[] => [...acceptance.checks, ...acceptance.declared];
  const changed = checksOf(after).filter((check) =>
    checksOf(before).some((old) => old.name === check.name && !isDeepStrictEqual(old, check)),
  );
  const isWider = before.scope.paths.length > 0 && (after.scope.paths.length === 0 || wider.length > 0);
  return [
    ...(isWider ? [`This draft opens the scope to ${wider.map(quote).join(", ") || "every path"}.`] : []),
    ...gone("the scope's exception", ({ scope }) => scope.paths.filter((path) => path.startsWith("!"))),
    ...gone("the protection of", ({ constraints }) => constraints.protect),
    ...after.constraints.protect
      .filter(
        (path) =>
          path.startsWith("!") && before.constraints.protect.length > 0 && !before.constraints.protect.includes(path),
      )
      .map((path) => `This draft makes an exception to the protected paths: ${quote(path)}.`),
    ...gone("the approval of the command", ({ approvalRequired }) => approvalRequired.commands),
    ...gone("the approval of changes to", ({ approvalRequired }) => approvalRequired.paths),
    ...before.approvalRequired.pathsOnce
      .filter((path) => ![...after.approvalRequired.pathsOnce, ...after.approvalRequired.paths].includes(path))
      .map((path) => `This draft drops the approval of changes to ${quote(path)}.`),
    ...gone("the check", (contract) => checksOf(contract).map(({ name }) => name)),
    ...changed.map(({ name }) => `This draft changes the check ${quote(name)}.`),
  ];
}

/** A file's exact path in the scope looks narrow, but lifts the guard on a file that defines a check. */
export async function unguarded(
  before: Contract,
  after: Contract,
  base: Pick<Work, "basePaths" | "readBase">,
): Promise<string[]> {
  const namedIn = ({ scope }: Contract): string[] => scope.paths.map((path) => posix.normalize(path));
  const named = namedIn(after).filter((path) => !namedIn(before).includes(path) && base.basePaths.includes(path));
  if (named.length === 0) return [];
  const changes = named.map((path) => ({ path, change: "deleted" as const }));
  const { edits } = await findJudges({ ...base, contract: after, changes, readResult: async () => undefined });
  return edits.map(
    ({ path, what }) => `The scope names ${quote(path)}, ${what}, so the work may weaken it and still be verified.`,
  );
}
