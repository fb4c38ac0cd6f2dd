import { oneLine, visible } from "@/server/base/visible";
import type { ParameterValues } from "@/server/contract/parameters";
import { formatDuration, formatTests } from "@/server/receipt/figures";
import { conclusionOf, TRIED_WORDS, type TriedCheck, type TriedStatus, type Tryout } from "@/server/run/tryout";
import type { Connection } from "./connect";
import { contractInput } from "./contract-input";
import { paint, type Style } from "./output";

const OUTPUT_LINES = 12;
const INDENT = " ".repeat(15);
const STYLES: Record<TriedStatus, Style> = {
  passed: "green",
  failed: "red",
  no_evidence: "yellow",
  cannot_run: "yellow",
  not_run: "dim",
};

/** Tries a contract's checks on its base. `directory` is where its relative paths start. */
export async function tryOnBase(
  connection: Connection,
  input: {
    contract: string;
    directory: string;
    project?: string | undefined;
    parameters?: ParameterValues | undefined;
  },
  signal: AbortSignal,
): Promise<Tryout> {
  const files = await contractInput(connection, input.contract, input.directory);
  return connection.api.contracts.try.mutate(
    { ...files, project: input.project, parameters: input.parameters },
    { signal },
  );
}

export function tryoutText(tryout: Tryout, how: "with advice" | "without advice" = "with advice"): string {
  const advises = how === "with advice";
  const { base, setup, checks, refusedHosts, sandboxed } = tryout;
  const lines = [styled("bold", `On the untouched base${base.commit ? ` (${base.commit.slice(0, 8)})` : ""}`)];
  lines.push(...base.notes.map((note) => `  ${oneLine(note)}`));
  if (!sandboxed) lines.push("  There was no sandbox.");
  if (setup) {
    lines.push(headline(setup.succeeded ? "passed" : "failed", "set-up", setup.outcome?.durationMs));
    if (setup.reason) lines.push(INDENT + oneLine(setup.reason), ...tailOf(setup.outcome?.output ?? ""));
  }
  lines.push(...checks.flatMap((check) => checkLines(check, advises)), "");
  if (refusedHosts.length > 0) {
    lines.push(`Refused hosts: ${oneLine(refusedHosts.join(", "))}. List those that are needed in workspace.network.`);
  }
  return [...lines, ...(advises ? [conclusionOf(tryout)] : [])].join("\n").trimEnd();
}

function checkLines(check: TriedCheck, advises: boolean): string[] {
  const { name, status, reason, meaning, tests, findings, failingTests, output, durationMs } = check;
  if (status === "not_run") return [headline(status, name, undefined)];
  const said = [reason, tests && `Tests: ${formatTests(tests)}.`, ...findings, advises && meaning];
  const offer = failingTests.length > 0 ? [`known_failures: ${JSON.stringify(failingTests)}`] : [];
  return [
    headline(status, name, durationMs),
    ...said.flatMap((line) => (line ? [INDENT + oneLine(line)] : [])),
    ...offer.map((line) => INDENT + visible(line)),
    ...(status === "passed" || offer.length > 0 ? [] : tailOf(output)),
  ];
}

function headline(status: TriedStatus, name: string, durationMs: number | undefined): string {
  const took = durationMs === undefined ? "" : styled("dim", `  ${formatDuration(durationMs)}`);
  return `  ${styled(STYLES[status], TRIED_WORDS[status].padEnd(11))}  ${oneLine(name)}${took}`;
}

function tailOf(output: string): string[] {
  const lines = output.split("\n").filter((line) => line.trim() !== "");
  return lines.slice(-OUTPUT_LINES).map((line) => styled("dim", `${INDENT}│ ${oneLine(line)}`));
}

function styled(style: Style, text: string): string {
  return paint(style, text, process.stdout);
}
