import { call, write } from "../../../support/scripts";
import { argument } from "../../probes";
import { many, page, refused, row, served, slow, within, x } from "../../row";
import { passesInput } from "./common";

const shows = ({ events }, part, length) =>
  JSON.stringify(events.find(({ type }) => type === "approval.requested").request[part]).includes(x(length));
const question = (make) => argument(async () => (await import("@/server/gateway/tools/ask-human")).askHumanTool, make);

export const APPROVALS_ROWS = page("approvals", "Approvals", [
  refused(
    "An agent's question",
    "gateway/tools/ask-human#MAX_CHARACTERS",
    "characters",
    slow(async (n) =>
      (await import("@/server/gateway/tools/ask-human")).askHumanTool.input.safeParse({ question: x(n) }),
    ),
  ),
  refused(
    "Answers that are taken together",
    "api/routers/approvals#MAX_ANSWERS",
    "",
    passesInput(
      "approvals.decideMany",
      (n) => ({ answers: many(n, (each) => ({ id: `apr_${each}`, decision: "approve", digest: "a" })) }),
      /no approval/,
    ),
  ),
  row(
    "The diff in an approval. Arguments are always whole.",
    "gateway/hold#PREVIEW_BYTES",
    "bytes",
    "Cut in the middle",
    within(
      0.01,
      served(async (n, world) =>
        shows(await world.run([write("a", x(n))], { approval_required: { path: "a" } }), "preview", n),
      ),
    ),
  ),
  row(
    "A dry run in an approval",
    "gateway/hold#DRY_RUN_BYTES",
    "bytes",
    "Cut in the middle",
    within(
      0.01,
      served(async (n, { run, service }) => {
        const tools = [
          {
            name: "send",
            http: { method: "POST", url: `${service}/bytes/0` },
            dry_run: { url: `${service}/bytes/${n}` },
          },
        ];
        return shows(await run([call("send", {})], { tools }), "dryRun", n);
      }),
    ),
  ),
  row(
    "The agent's words in an approval's evidence",
    "engine/approval-evidence#WORDS_BYTES",
    "bytes",
    "Cut in the middle",
    served(async (n, { run, get }) => {
      const { pendingApprovals } = await run([{ text: x(n), ...call("ask_human", { question: "Which?" }) }]);
      return JSON.stringify(await get("approvals.get", { id: pendingApprovals[0].id })).includes(x(n));
    }),
  ),
  row(
    "Files, effects and untrusted reads there, of each",
    "engine/approval-evidence#MAX_LISTED",
    "",
    "The rest are counted",
    served(async (n, { run, get }) => {
      const files = call("run_command", { command: `for n in $(seq ${n}); do echo a > limit-$n; done` });
      const { pendingApprovals } = await run([files, call("ask_human", { question: "Which?" })]);
      return (
        new Set(JSON.stringify(await get("approvals.get", { id: pendingApprovals[0].id })).match(/"limit-\d+"/g))
          .size === n
      );
    }),
  ),
  refused(
    "Requirements that a question quotes as in conflict",
    "gateway/tools/ask-human#MAX_CLAUSES",
    "",
    question((n) => ({ conflict: many(n) })),
  ),
  refused(
    "One such quote",
    "gateway/tools/ask-human#MAX_CLAUSE_CHARACTERS",
    "characters",
    question((n) => ({ conflict: ["a", x(n)] })),
  ),
]);
