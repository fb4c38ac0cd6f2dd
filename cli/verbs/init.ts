import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join, relative, resolve } from "node:path";
import { BelayError, codeOf } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { DEFAULTS_FILE } from "@/server/contract/project-defaults";
import { reportOn } from "@/server/contract/report";
import { failingToday, isWorkable, leftOutOf, proposedContract, type Proposal } from "@/server/project/proposal";
import { withConnection } from "../connect";
import { contractInput } from "../contract-input";
import { EXIT } from "../exit";
import { canAsk } from "../follow";
import { print, printJson, tell, type JsonOption } from "../output";
import type { ProjectOption } from "../project-option";
import { shutdownSignal, unlessStopped } from "../shutdown";
import { tryoutText } from "../tryout";

interface InitOptions extends JsonOption, ProjectOption {
  model?: string;
  agent?: string;
  knownFailures: boolean;
  force?: boolean;
}

type Failing = Map<string, string[]>;

export async function init(folder: string | undefined, options: InitOptions): Promise<number> {
  const { json, project, force } = options;
  const directory = resolve(folder ?? ".");
  const file = relative(".", join(directory, DEFAULTS_FILE));
  if (!force && existsSync(file)) throw exists(file);
  const agent = agentOf(options);

  const stop = shutdownSignal();
  if (!json) tell("Reading the repository, and running its set-up and checks once in the sandbox…");
  const found = await unlessStopped(stop, () =>
    withConnection(async (connection) => {
      const { upload } = await contractInput(
        connection,
        '{ "objective": "Read.", "workspace": { "source": "." } }',
        directory,
      );
      const input = { source: ".", directory, upload, project };
      const proposal = await connection.api.contracts.propose.mutate(input, { signal: stop });
      return { proposal, hasModel: (await connection.api.me.query()).defaultModel !== null };
    }),
  );
  if (!found) return EXIT.interrupted;
  const { proposal, hasModel } = found;
  if (!json) print(findingsText(proposal));

  const failing: Failing = options.knownFailures ? failingToday(proposal) : new Map();
  const knownFailures = failing.size > 0 && !json && canAsk() ? await choose(failing, stop) : failing;
  if (!knownFailures) return EXIT.interrupted;
  const contract = proposedContract(proposal, { agent, knownFailures });
  await save(file, contract, force);

  const workable = isWorkable(proposal);
  const { commands, tried } = proposal;
  const leftOut = leftOutOf(proposal);
  if (json)
    printJson({
      file: resolve(file),
      contract,
      workable,
      commands,
      tried,
      leftOut,
      knownFailures: Object.fromEntries(knownFailures),
    });
  else print(`\n${closingLines(file, proposal, knownFailures, hasModel || agent !== undefined).join("\n")}`);
  return workable ? EXIT.ok : EXIT.notVerified;
}

/** Refused before anything slow runs. */
function agentOf({ model, agent: acp }: InitOptions): Record<string, string> | undefined {
  if (model === undefined && acp === undefined) return undefined;
  const agent = { ...(acp !== undefined && { acp }), ...(model !== undefined && { model }) };
  const [problem] = reportOn(JSON.stringify({ objective: "Work.", agent })).problems;
  if (problem) throw new BelayError("bad_input", `--model or --agent cannot be used: ${problem.message}`);
  return agent;
}

function findingsText({ commands: { ecosystems, notes }, tried }: Proposal): string {
  const names = ecosystems.map(({ name, folder }) => (folder ? `${name} in ${oneLine(folder)}` : name));
  return [
    names.length > 0 ? `Found ${names.join(", ")}.` : "Found no npm, pnpm, yarn, Python, Go, Rust or Make project.",
    ...notes.map((note) => oneLine(note)),
    ...(tried ? ["", tryoutText(tried, "without advice")] : []),
  ].join("\n");
}

/** Undefined when the person breaks off. */
async function choose(failing: Failing, signal: AbortSignal): Promise<Failing | undefined> {
  const { isCancel, multiselect } = await import("@clack/prompts");
  const chosen: Failing = new Map();
  for (const [check, tests] of failing) {
    const answer = await multiselect({
      signal,
      output: process.stderr,
      message: `Which tests of "${oneLine(check)}" may go on failing? Untick those that a run must fix.`,
      options: tests.map((value) => ({ value, label: oneLine(value) })),
      initialValues: tests,
      required: false,
    });
    if (isCancel(answer)) return undefined;
    chosen.set(check, answer);
  }
  return chosen;
}

async function save(file: string, text: string, force: boolean | undefined): Promise<void> {
  await writeFile(file, text, { flag: force ? "w" : "wx" }).catch((error: unknown) => {
    if (codeOf(error) === "EEXIST") throw exists(file);
    throw new BelayError("bad_input", `Cannot write ${file} (${codeOf(error)}). Check the folder's permissions.`);
  });
}

function exists(file: string): BelayError {
  return new BelayError("bad_input", `${file} exists already. Edit it, or replace it with --force.`);
}

function closingLines(file: string, proposal: Proposal, known: Failing, hasAgent: boolean): string[] {
  const count = [...known.values()].flat().length;
  const next = isWorkable(proposal)
    ? [
        ...(hasAgent ? [] : [`Name an agent at the end of ${file}, or set BELAY_MODEL.`]),
        'Next: belay run "what you want done"',
      ]
    : [`No run can be verified with it yet. Correct its set-up and checks, then: belay check --try ${file}`];
  return [
    `Wrote ${file}.`,
    ...leftOutOf(proposal).map(({ name, reason }) => `Left out "${oneLine(name)}". ${oneLine(reason)}`),
    ...(count > 0
      ? [
          `known_failures lists ${count === 1 ? "1 test that fails" : `${count} tests that fail`} today. Remove any that a run must fix.`,
        ]
      : []),
    ...next,
  ];
}
