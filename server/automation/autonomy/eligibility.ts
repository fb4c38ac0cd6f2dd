import { oneLine } from "@/server/base/visible";
import { pathMatcher } from "@/server/policy/paths";
import { counted } from "@/server/receipt/figures";
import { listed } from "@/server/receipt/not-verified";
import { admitsContract, type DialTerms } from "@/server/run/dial";
import type { Case } from "./case";

const MAX_REASONS = 20;
const REASON_CHARACTERS = 400;

/** Why a person has to review the run, a sentence each. Empty when the dial may accept it. */
export function obstaclesOf(run: Case, terms: DialTerms): string[] {
  return [...underAnySetting(run), ...bySize(run, terms), ...byPaths(run, terms), ...byTrust(run, terms)]
    .filter((reason) => reason !== false)
    .slice(0, MAX_REASONS)
    .map((reason) => oneLine(reason, REASON_CHARACTERS));
}

function underAnySetting(run: Case): (string | false)[] {
  return [
    !run.isVerified && "It is not verified, or holds work that is not.",
    run.passedChecks === 0 && "No check passed, so its verdict rests on rulings alone.",
    ...run.personsSentences.map((sentence) => `Its contract keeps this for a person: ${sentence}`),
    run.unsandboxed && "Commands ran with no sandbox.",
    run.unsettledEffects > 0 && `It has ${counted(run.unsettledEffects, "unsettled effect")}.`,
  ];
}

function bySize({ files, lines }: Case, { maxFiles, maxLines }: DialTerms): (string | false)[] {
  return [
    files > maxFiles && `It changes ${counted(files, "file")}, and the dial allows ${maxFiles}.`,
    lines === null
      ? "Its lines cannot be counted, because it changes a binary file or is too large."
      : lines > maxLines && `It changes ${counted(lines, "line")}, and the dial allows ${maxLines}.`,
  ];
}

function byPaths({ paths }: Case, terms: DialTerms): (string | false)[] {
  const isAllowed = pathMatcher(terms.paths);
  // On some file systems, another letter case is the same file.
  const isExcluded = pathMatcher(terms.exclude.map((pattern) => pattern.toLowerCase()));
  const excluded = paths.filter((path) => isExcluded(path.toLowerCase()));
  const outside = paths.filter((path) => !isAllowed(path) && !excluded.includes(path));
  return [
    excluded.length > 0 && `It changes paths that the dial excludes: ${listed(excluded)}.`,
    outside.length > 0 && `It changes paths that the dial does not allow: ${listed(outside)}.`,
  ];
}

function byTrust({ digests, workflowDigest, risks }: Case, terms: DialTerms): (string | false)[] {
  return [
    !digests.every((digest) => admitsContract(terms, digest, workflowDigest)) &&
      "Its contract is not one of the versions that a lead named for this kind of work.",
    ...risks.map(({ text, classes }) => {
      if (classes.length === 0) return `No setting lets this risk pass: ${text}`;
      const missing = classes.filter((name) => !terms.tolerate.includes(name));
      return missing.length > 0 && `The dial does not let ${missing.join(" or ")} pass: ${text}`;
    }),
  ];
}
