import type { Command } from "commander";
import { jsonVerb } from "../json-verb";
import { lazily } from "../lazily";

const DIGEST = "refuse unless the call has this digest; once for each id";

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function addApprovalVerbs(program: Command): void {
  jsonVerb(program, "approvals [id]", "List the approvals that wait for an answer, newest first, or show one in full.")
    .option("--all", "include answered ones")
    .action(lazily(async () => (await import("../verbs/approvals")).approvals));
  jsonVerb(
    program,
    "approve <id...>",
    "Let a held call run, once. Several of one run are approved together, or not at all.",
  )
    .option("--reason <text>", "kept on the receipt")
    .option("--args <json>", "run it with these arguments instead")
    .option("--digest <digest>", DIGEST, collect)
    .action(lazily(async () => (await import("../verbs/approvals")).approve));
  jsonVerb(program, "deny <id...>", "Refuse a held call, or several of one run.")
    .requiredOption("--reason <text>", "told to the agent")
    .option("--digest <digest>", DIGEST, collect)
    .action(lazily(async () => (await import("../verbs/approvals")).deny));
  jsonVerb(program, "answer <id> <text>", "Answer an agent's question.").action(
    lazily(async () => (await import("../verbs/approvals")).answer),
  );
  jsonVerb(program, "cancel <run>", "Stop a run where it is, and withdraw its approvals.")
    .option("--reason <text>", "kept on the receipt")
    .action(lazily(async () => (await import("../verbs/cancel")).cancel));
}
