import { Command, InvalidArgumentError } from "commander";
import { belayVersion } from "@/server/machine/version";
import { withParameters } from "./given-parameters";
import { lazily } from "./lazily";
import { inProject } from "./project-option";
import { addAblationVerbs } from "./verb-groups/ablations";
import { addAccessVerbs } from "./verb-groups/access";
import { addAgentVerbs } from "./verb-groups/agents";
import { addApprovalVerbs } from "./verb-groups/approvals";
import { addArtifactVerbs } from "./verb-groups/artifact";
import { addAttestVerbs } from "./verb-groups/attest";
import { addAutonomyVerbs } from "./verb-groups/autonomy";
import { addCanaryVerbs } from "./verb-groups/canary";
import { addChatGptVerbs } from "./verb-groups/chatgpt";
import { addContractVerbs } from "./verb-groups/contracts";
import { addControlVerbs } from "./verb-groups/control";
import { addDeliveryVerbs } from "./verb-groups/delivery";
import { addDiagnosisVerbs } from "./verb-groups/diagnosis";
import { addEffectVerbs } from "./verb-groups/effects";
import { addEvalVerbs } from "./verb-groups/evals";
import { addForgeVerbs } from "./verb-groups/forges";
import { addHarnessVerbs } from "./verb-groups/harnesses";
import { addHoldVerbs, ofManyRuns } from "./verb-groups/holds";
import { addImproveVerbs } from "./verb-groups/improve";
import { addInboxVerbs } from "./verb-groups/inbox";
import { addKnowledgeVerbs } from "./verb-groups/knowledge";
import { addLessonVerbs } from "./verb-groups/lessons";
import { addMcpVerbs } from "./verb-groups/mcp";
import { addMemoryVerbs } from "./verb-groups/memory";
import { addMetricsVerbs } from "./verb-groups/metrics";
import { addPlaybookVerbs } from "./verb-groups/playbook";
import { addPolicyVerbs } from "./verb-groups/policy";
import { addProjectVerbs } from "./verb-groups/projects";
import { addReviewVerbs } from "./verb-groups/review";
import { addRuleVerbs } from "./verb-groups/rule";
import { addSecretVerbs } from "./verb-groups/secrets";
import { addSigningVerbs } from "./verb-groups/signing";
import { addStorageVerbs } from "./verb-groups/storage";
import { addToolVerbs } from "./verb-groups/tools";
import { addTriggerVerbs } from "./verb-groups/triggers";
import { addUpkeepVerbs } from "./verb-groups/upkeep";
import { addWebhookVerbs } from "./verb-groups/webhooks";
import { addWorkflowVerbs } from "./verb-groups/workflows";

const DEFAULT_PORT = 4400;
const DEFAULT_CONCURRENCY = 8;

function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

export function buildProgram(): Command {
  const program = new Command("belay")
    .description("A contract goes in, a verified receipt comes out.")
    .version(belayVersion())
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(text.replace(/^error:/, "belay:")) });

  const verb = (usage: string, description: string): Command => program.command(usage).description(description);
  const jsonVerb = (usage: string, description: string, json: string = "print JSON"): Command =>
    verb(usage, description).option("--json", json);
  const working = (command: Command): Command =>
    command.option("--concurrency <n>", "runs to work on at once", wholeNumber(1, 1000), DEFAULT_CONCURRENCY);
  const serving = (command: Command): Command =>
    working(command)
      .option("--port <n>", "0 picks a free port", wholeNumber(0, 65_535), DEFAULT_PORT)
      .option("--host <address>", "the address to listen on", "127.0.0.1");
  const RUN_JSON = "never prompt, and print one JSON object";

  serving(verb("up", "Start the dashboard, the API and a worker."))
    .option("--no-worker", "leave the runs to separate workers")
    .action(lazily(async () => (await import("./verbs/up")).up));
  serving(
    verb("demo", "Run a bundled contract with a scripted model and no key. Starts Belay if it is not running."),
  ).action(lazily(async () => (await import("./verbs/demo")).demo));
  inProject(jsonVerb("init [folder]", "Find a repository's set-up and checks, run them once, and write belay.yaml."))
    .option("--model <id>", "the model for its runs, such as anthropic/MODEL")
    .option("--agent <name>", "claude-code, codex, opencode, gemini, or the command line of an ACP agent")
    .option("--no-known-failures", "require the tests that fail today to pass")
    .option("--force", "replace a belay.yaml that exists")
    .action(lazily(async () => (await import("./verbs/init")).init));
  withParameters(
    inProject(jsonVerb("check <file>", "Validate a contract or a workflow, and show how each clause is held.")),
  )
    .option("--try", "also run its set-up and checks on the untouched base")
    .action(lazily(async () => (await import("./verbs/check")).check));
  addContractVerbs(program);
  addWorkflowVerbs(program);
  addTriggerVerbs(program, wholeNumber);
  addUpkeepVerbs(program);
  withParameters(
    inProject(
      jsonVerb(
        "run <file>",
        "Run a contract or a workflow to its end, or until it needs a person. In place of a file, a sentence is run on the terms of belay.yaml.",
        RUN_JSON,
      ).option("--harness <version>", "use this harness version in place of the project's current one"),
    ),
  ).action(lazily(async () => (await import("./verbs/run")).run));
  ofManyRuns(
    jsonVerb(
      "resume [run]",
      "Go on with a run after a pause, an approval or a crash, or lift a pause of many.",
      RUN_JSON,
    ),
  ).action(lazily(async () => (await import("./verbs/holds")).resume));
  jsonVerb("runs", "List runs, newest first.")
    .option("--limit <n>", "the most to list", wholeNumber(1, 1_000_000))
    .action(lazily(async () => (await import("./verbs/lists")).runs));
  addControlVerbs(program);
  addHoldVerbs(program);
  addAutonomyVerbs(program);
  addInboxVerbs(program, wholeNumber(1, 1_000_000));
  addApprovalVerbs(program);
  jsonVerb("accept <run>", "Accept a result. For a local git source, this creates the branch belay/RUN there.")
    .option("--attempt <n>", "take this attempt's files, with a new receipt", wholeNumber(1, 1_000_000))
    .action(lazily(async () => (await import("./verbs/answers")).accept));
  jsonVerb("fetch <run>", "Create the branch belay/RUN of an accepted run in a repository on this machine.")
    .option("--into <folder>", "the repository; by default the run's source, else the one you are in")
    .action(lazily(async () => (await import("./verbs/fetch")).fetchResult));
  jsonVerb("reject <run>", "Reject a result.")
    .requiredOption("--reason <text>", "kept on the receipt")
    .action(lazily(async () => (await import("./verbs/answers")).reject));
  jsonVerb(
    "request-changes <run>",
    "Send a result back with comments, and follow the run that takes them up.",
    "never prompt, and print one JSON object",
  )
    .option(
      "--comment <text>",
      'besides the stored ones; may be repeated, and may start with "PATH:LINE: "',
      (text, all: string[] = []) => [...all, text],
    )
    .action(lazily(async () => (await import("./verbs/request-changes")).requestChanges));
  jsonVerb("trace <run>", "Print a run's journal.", "print one event a line").action(
    lazily(async () => (await import("./verbs/reads")).trace),
  );
  jsonVerb("context <run>", "Show what the model was given on a turn, what was left out and why, and tokens per part.")
    .option("--turn <n>", "the turn; by default the last", wholeNumber(1, 1_000_000_000))
    .option("--part <name>", "print only the text of this part")
    .option("--full", "also print the text of every part")
    .action(lazily(async () => (await import("./verbs/context")).context));
  verb("diff <run>", "Print a run's changes as a patch.")
    .option("--attempt <n>", "as this attempt left them", wholeNumber(1, 1_000_000))
    .option("--at <seq>", 'as they were at this event, from "belay checkpoints"', wholeNumber(1, 2 ** 31 - 1))
    .option("--since <seq>", "only those made after this event", wholeNumber(1, 2 ** 31 - 1))
    .action(lazily(async () => (await import("./verbs/reads")).diff));
  jsonVerb("attempts <run>", "List a run's attempts, with the progress of each.").action(
    lazily(async () => (await import("./verbs/attempts")).attempts),
  );
  jsonVerb("receipt <run>", "Print a run's receipt as Markdown.")
    .option("--dsse", "print a signed envelope")
    .action(lazily(async () => (await import("./verbs/reads")).receipt));
  addReviewVerbs(program, wholeNumber(1, 1_000_000));
  addDeliveryVerbs(program, wholeNumber);
  addAttestVerbs(program);
  addRuleVerbs(program);
  addSigningVerbs(program);
  addArtifactVerbs(program);
  addEffectVerbs(program);
  addPolicyVerbs(program);
  addAgentVerbs(program);
  addToolVerbs(program);
  addMcpVerbs(program);
  addKnowledgeVerbs(program);
  addSecretVerbs(program);
  addForgeVerbs(program);
  addChatGptVerbs(program, wholeNumber(0, 65_535));
  addStorageVerbs(program);
  addProjectVerbs(program);
  addMemoryVerbs(program);
  addWebhookVerbs(program, wholeNumber);
  addMetricsVerbs(program);
  addEvalVerbs(program, wholeNumber);
  addAblationVerbs(program, wholeNumber);
  addImproveVerbs(program, wholeNumber);
  addLessonVerbs(program);
  addHarnessVerbs(program);
  addPlaybookVerbs(program);
  addDiagnosisVerbs(program);
  addCanaryVerbs(program);
  addAccessVerbs(program);
  working(verb("worker", "Start a worker alone."))
    .option("--port <n>", "serve its health, readiness and metrics; 0 picks a free port", wholeNumber(0, 65_535))
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .action(lazily(async () => (await import("./verbs/worker")).worker));
  jsonVerb("workers", "Show the readiness checks, the workers with their runs, and each project's queue.").action(
    lazily(async () => (await import("./verbs/workers")).workers),
  );
  jsonVerb("doctor", "Say what is missing and how to fix it.").action(
    lazily(async () => (await import("./verbs/doctor")).doctor),
  );
  return program;
}
