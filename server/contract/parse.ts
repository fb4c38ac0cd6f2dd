import { isMisreadUtf16, MISREAD_UTF16, plainText } from "@/server/base/decode";
import { candidateProblems } from "./candidate-problems";
import type { ParsedContract } from "./contract";
import { about, type FileKind, MAX_CONTRACT_BYTES, TOO_LARGE } from "./decode";
import { type Finding, type Problem, quote, type Span, toProblems } from "./findings";
import { normalise, normaliseCheck } from "./normalise";
import { nameOf } from "./normalise-declared";
import { findUnheldPlan } from "./order-of-work";
import { findParameterProblems } from "./parameter-findings";
import { type Placed, readTree } from "./read-tree";
import { examineRules } from "./rule-findings";
import { findTakenNames, findUnknownTools, toolNamesIn } from "./tool-names";
import { findWarnings } from "./warnings";
import { writtenSchema } from "./written";
import { isCommandCheck, type WrittenCheck, writtenCheckSchema } from "./written-check";
import { parseYaml } from "./yaml-syntax";
import { buildTree, type TreeNode } from "./yaml-tree";

/** Reads a contract from YAML or JSON. Bad input never throws: every problem comes back, in line order. */
export function parseContract(source: string): ParsedContract {
  const { text, tree, problems } = readYaml(source);
  return tree ? parseContractTree(text, tree, problems) : { ok: false, problems: toProblems(text, problems) };
}

/** As `parseContract`, for a contract that is a part of `text`. */
export function parseContractTree(text: string, tree: TreeNode, treeProblems: Finding[] = []): ParsedContract {
  const refused = (findings: Finding[]): ParsedContract => ({ ok: false, problems: toProblems(text, findings) });
  const reading = readTree(tree);
  const checks = checksIn(reading.placed);
  const checkNames = checks.map(({ written, span }) => ({ name: nameOf(written), span }));
  const serviceNames = reading.placed
    .filter(({ field }) => field === "workspace.services.name")
    .map(({ value, node }) => ({ name: String(value).trim(), span: node.span }));
  const rules = examineRules(text, reading.placed, "policy");
  const ofParameters = findParameterProblems(tree);
  const problems = [
    ...treeProblems,
    ...ofParameters,
    ...reading.problems.filter(({ span }) => !ofParameters.some((found) => found.span[0] === span[0])),
    ...rules.problems,
    ...repeatedNames("checks", checkNames),
    ...repeatedNames("services", serviceNames),
    ...repeatedNames("tools", toolNamesIn(reading.placed)),
  ];
  if (problems.length > 0) return refused(problems);
  const whole = writtenSchema.parse(reading.value);
  const withCandidates = candidateProblems(whole, reading.placed);
  if (withCandidates.length > 0) return refused(withCandidates);
  const contract = normalise(whole);
  const unknownTools = findUnknownTools(reading.placed, contract.tools);
  const unheld = [
    ...unknownTools.problems,
    ...findTakenNames(reading.placed, contract),
    ...findUnheldPlan(reading.placed, contract),
  ];
  if (unheld.length > 0) return refused(unheld);

  const commands = checks.flatMap(({ written, span }) =>
    isCommandCheck(written) ? [{ check: normaliseCheck(written), span }] : [],
  );
  return {
    ok: true,
    contract,
    warnings: toProblems(text, [
      ...findWarnings(text, reading.placed, commands),
      ...unknownTools.warnings,
      ...rules.warnings,
    ]),
  };
}

/** Spans point into `text`, which is the source with no BOM and with LF. With no tree, `problems` says why. */
type ReadYaml = { text: string; tree: TreeNode | null; problems: Finding[] };

/** The one reader of the YAML and JSON that people write. Its problems call the file by its `kind`. */
export function readYaml(source: string, kind: FileKind = "contract"): ReadYaml {
  const read = readAsContract(source);
  return { ...read, problems: read.problems.map(({ span, message }) => ({ span, message: about(kind, message) })) };
}

function readAsContract(source: string): ReadYaml {
  const unread = (message: string): ReadYaml => ({ text: "", tree: null, problems: [{ span: [0, 0], message }] });
  if (source.length > MAX_CONTRACT_BYTES || new TextEncoder().encode(source).length > MAX_CONTRACT_BYTES) {
    return unread(TOO_LARGE);
  }
  if (isMisreadUtf16(source)) return unread(`the contract ${MISREAD_UTF16}`);
  const text = plainText(source);
  const syntax = parseYaml(text);
  return syntax.ok ? { text, ...buildTree(syntax.root) } : { text, tree: null, problems: syntax.problems };
}

export function formatProblem(fileName: string, problem: Problem): string {
  return `${fileName}:${problem.line}:${problem.column} ${problem.message}`;
}

function checksIn(placed: Placed[]): { written: WrittenCheck; span: Span }[] {
  return placed.flatMap(({ field, value, node }) => {
    const written = field === "acceptance" && node.kind === "map" && writtenCheckSchema.safeParse(value).data;
    return written ? [{ written, span: node.span }] : [];
  });
}

export function repeatedNames(what: string, named: { name: string; span: Span }[]): Finding[] {
  const seen = new Set<string>();
  return named.flatMap(({ name, span }) => {
    const repeated = seen.has(name);
    seen.add(name);
    return repeated ? [{ span, message: `two ${what} are named ${quote(name)}. Give each its own "name".` }] : [];
  });
}
