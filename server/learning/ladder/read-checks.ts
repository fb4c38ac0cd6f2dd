import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { cannotFail } from "@/server/contract/cannot-fail";
import { childOf, itemsOf } from "@/server/contract/edit";
import { toProblems, type Problem } from "@/server/contract/findings";
import { isHidden } from "@/server/contract/ladder";
import { formatProblem, parseContractTree, readYaml } from "@/server/contract/parse";
import { LESSON_CHECK, type AdoptedChecks } from "@/server/run/lessons";

const KEYS = ["contracts", "acceptance"];
const MAX_CHECKS = 5;
const MAX_NAME_CHARACTERS = 80;
/** The other kinds need a service, a secret or a tool of one contract. */
const DECLARED_KINDS = ["file", "json", "markdown"];

/** Reads `acceptance` as a contract's, and `contracts`, the names of those that get it. */
export function readChecks(source: string): AdoptedChecks {
  const { text, tree, problems } = readYaml(source);
  if (!tree || problems.length > 0) throw refusal(toProblems(text, problems));
  const stray = tree.kind === "map" && tree.entries.find(({ key }) => !KEYS.includes(key.text.trim().toLowerCase()));
  if (tree.kind !== "map" || stray) {
    const message = 'a check has only the keys "acceptance" and "contracts".';
    throw refusal(toProblems(text, [{ span: stray ? stray.key.span : tree.span, message }]));
  }
  const named = childOf(tree, "contracts");
  const filler = readYaml("objective: A lesson.").tree;
  const entries = [
    ...tree.entries.filter(({ value }) => value !== named),
    ...(filler?.kind === "map" ? filler.entries : []),
  ];
  const parsed = parseContractTree(text, { ...tree, entries });
  if (!parsed.ok) throw refusal(parsed.problems);

  const { checks, declared, sentences } = parsed.contract.acceptance;
  const count = checks.length + declared.length;
  const swallowing = checks.find(cannotFail);
  const contracts = named && itemsOf(named).map((item) => (item.kind === "text" ? oneLine(item.text) : ""));
  const fault = [
    sentences.length > 0 && 'A sentence is no automated check. Write an item with "run" or "file".',
    (count === 0 || count > MAX_CHECKS) && `Give 1 to ${MAX_CHECKS} checks under "acceptance".`,
    swallowing && `The check "${oneLine(swallowing.name, 80)}" cannot fail. Let it exit with an error.`,
    checks.some((check) => isHidden(check) || check.testFirst || check.failsBefore) &&
      '"hidden", "test_first" and "fails_before" are about one task. Put such a check in its contract.',
    declared.some(({ kind }) => !DECLARED_KINDS.includes(kind)) &&
      `A lesson's check is one of run, ${DECLARED_KINDS.join(", ")}. Put any other in a contract.`,
    [...checks, ...declared].some(({ name }) => name.length > MAX_NAME_CHARACTERS) &&
      `Give each check a "name" of ${MAX_NAME_CHARACTERS} characters at most.`,
    (contracts?.length === 0 || contracts?.includes("")) &&
      'List names under "contracts", or leave the key out for every contract.',
  ].find(Boolean);
  if (fault) throw new BelayError("bad_input", fault);
  return { contracts: contracts ?? null, checks: checks.map(marked), declared: declared.map(marked) };
}

function marked<Check extends { name: string }>(check: Check): Check {
  return { ...check, name: LESSON_CHECK + check.name };
}

function refusal(problems: Problem[]): BelayError {
  return new BelayError("bad_input", problems.map((problem) => formatProblem("check", problem)).join("\n"));
}
