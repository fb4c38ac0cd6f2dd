import { Lexer } from "yaml";
import { cannotFail } from "@/server/contract/cannot-fail";
import { parseContract } from "@/server/contract/parse";
import { condition, many, padded, page, quick, refused, row, slow, within, x } from "../../row";
import { contract } from "./common";

export const CONTRACT_ROWS = page("contract", "Contracts", [
  refused(
    "A contract, workflow, policy or other YAML file",
    "contract/decode#MAX_CONTRACT_BYTES",
    "bytes",
    quick((n) => parseContract(padded("objective: x\n#", n))),
  ),
  refused(
    "Its YAML tokens",
    "contract/yaml-syntax#MAX_TOKENS",
    "",
    slow((n) => parseContract(`objective: x\n${"\n".repeat(n - [...new Lexer().lex("objective: x\n")].length)}`)),
  ),
  refused(
    "Its size with aliases written out",
    "contract/yaml-tree#MAX_EXPANDED_SIZE",
    "bytes",
    quick((n) => parseContract(`x-a: &a ${x(170_000)}\nobjective: x\nx-b: [*a, *a]\nx-c: ${x(n - 510_030)}`)),
  ),
  refused(
    "Its nesting, with brackets",
    "contract/yaml-syntax#MAX_DEPTH",
    "levels",
    quick((n) => parseContract(`objective: x\nx-a: ${"[".repeat(n - 1)}a${"]".repeat(n - 1)}`)),
  ),
  refused(
    "Its nesting, with indents",
    "contract/yaml-syntax#MAX_DEPTH",
    "levels",
    quick((n) => parseContract(`objective: x\nx-a:\n${"- ".repeat(n - 1)}a`)),
  ),
  row(
    "Its problems that are shown at once",
    "contract/findings#MAX_PROBLEMS",
    "",
    "The rest are counted",
    quick(
      (n) =>
        !contract({ scope: many(n, (each) => `/${each}`) })
          .problems.at(-1)
          .message.includes("not shown"),
    ),
  ),
  refused(
    "A path, command rule or host",
    "contract/names#MAX_PATTERN_LENGTH",
    "characters",
    quick((n) => contract({ scope: x(n) })),
  ),
  refused(
    "A `timeout`",
    "contract/quantities#MAX_TIMEOUT_HOURS * HOUR",
    "ms",
    quick((n) => contract({ acceptance: { run: "a", timeout: `${n}ms` } })),
  ),
  refused(
    "`budget.minutes`",
    "contract/quantities#MAX_MINUTES",
    "",
    quick((minutes) => contract({ budget: { minutes } })),
  ),
  refused(
    "`attempts`, `turns` and other counts",
    "contract/quantities#MAX_COUNT",
    "",
    quick((turns) => contract({ budget: { turns } })),
  ),
  refused(
    "`reruns`",
    "contract/written-check#MAX_RERUNS",
    "",
    quick((reruns) => contract({ acceptance: { run: "a", reruns } })),
  ),
  refused(
    "Candidates of `best_of`",
    "contract/candidates#MAX_CANDIDATES",
    "",
    quick((n) => contract({ best_of: [{ model: "compatible/a", copies: n }], acceptance: { run: "a" } })),
  ),
  refused(
    "The condition of an `http` or `sql` check",
    "contract/kinds/read-back#MAX_CONDITION_LENGTH",
    "characters",
    quick((n) => contract({ acceptance: { http: { url: "https://a.example", until: condition(n, "text") } } })),
  ),
  row(
    "A check that is examined for hiding its failures",
    "contract/cannot-fail#MAX_SCRIPT_LENGTH",
    "characters",
    "It is taken to be able to fail",
    quick((n) => cannotFail({ run: padded("a || true #", n) })),
  ),
  row(
    "The syntax tree of such a check",
    "contract/cannot-fail#MAX_SYNTAX_DEPTH",
    "levels",
    "It is taken to be able to fail",
    within(
      0.5,
      quick((n) => cannotFail({ run: `${"{ ".repeat(n / 3)}a${"; }".repeat(n / 3)} || true` })),
    ),
  ),
  refused(
    "A size in `workspace.limits`, from 1 MiB",
    "contract/limits#LARGEST_SIZE / 2 ** 40",
    "TiB",
    quick((n) => contract({ workspace: { limits: { disk: `${n}TB` } } })),
  ),
]);
