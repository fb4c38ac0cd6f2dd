import { startBilling } from "../../support/billing";
import { call, finish, fix, HAS_SOURCE, shell, TESTS, write, wrongFix } from "../../support/scripts";
import { until } from "../../support/site";
import { checkpoint, closing } from "./props";

const TWELVE_LINES = [write("src/add.js", "//\n".repeat(12)), finish];

async function heldCall({ run }) {
  const view = await run([shell("git tag v1"), finish], { approval_required: [{ command: "git tag" }] });
  return view.pendingApprovals[0].id;
}

export const REVIEWING = {
  attest: async ({ contract, prepare }) => {
    contract("belay.yaml");
    await prepare("git switch -c my-branch; echo // >> src/add.js; git commit -am Comment; git switch trunk");
  },
  context: async ({ run }) => {
    const notes = Array.from({ length: 12 }, (_none, step) =>
      call("remember", { kind: "progress", text: `Step ${step}.` }),
    );
    return { RUN: (await run([...notes, fix, finish])).runId };
  },
  control: async ({ run, contract }) => {
    contract("narrower.yaml");
    const { runId } = await run([wrongFix, finish, fix, finish], {
      acceptance: [TESTS],
      budget: { attempts: 1, minutes: 30, usd: 1 },
    });
    return { RUN: runId, "--at 41": `--at ${checkpoint(runId, 0)}` };
  },
  effects: async ({ api, run, settled }) => {
    const billing = await closing(startBilling());
    const unknown = async () => {
      const turns = [call("send_invoice", { answer: "silence" }), finish];
      const { runId, pendingApprovals } = await run(turns, { tools: [billing.sendInvoice({ timeout: "1s" })] });
      await api.approvals.decide.mutate({ id: pendingApprovals[0].id, decision: "approve" });
      return until(async () => (await settled(runId)).unknownEffects?.[0]?.id, "an unknown effect");
    };
    return { "eff_…": await Promise.all([unknown(), unknown()]) };
  },
  "for-reviewers": async (stage) => ({ ID: await heldCall(stage) }),
  inbox: async (stage) => {
    const { prepare, url } = stage;
    const [link] = /http\S+/.exec(await prepare("belay invitation create reviewer@example.test --role reviewer"));
    const token = new URL(link).searchParams.get("token");
    await fetch(`${url}/api/auth/join`, {
      method: "POST",
      headers: { origin: url, "content-type": "application/json" },
      body: JSON.stringify({ token, name: "Reviewer", password: "correct horse battery" }),
    });
    return { apr_3k9w0c5v7t2m1x: await heldCall(stage) };
  },
  receipts: async ({ run }) => ({ RUN: (await run(TWELVE_LINES)).runId }),
  recovery: async ({ run }) => {
    const { runId } = await run([wrongFix, finish, shell("rm src/add.js"), finish], {
      acceptance: [HAS_SOURCE, TESTS],
      budget: { attempts: 2 },
    });
    return { RUN: runId, "--at 41": `--at ${checkpoint(runId, 0)}` };
  },
  review: async ({ run }) => {
    const { runId } = await run(TWELVE_LINES);
    return { RUN: runId, LINK: `$(newest share list ${runId})` };
  },
  rulings: async ({ run }) => ({
    RUN: (await run(undefined, { acceptance: ["It is clear.", "It keeps the API."] })).runId,
  }),
  "run-page": async ({ run }) => {
    const { runId } = await run([wrongFix, fix, finish]);
    return { RUN: runId, " 41": ` ${checkpoint(runId, 0)}`, " 57": ` ${checkpoint(runId, -1)}` };
  },
  signing: async ({ run, prepare }) => {
    const { runId } = await run();
    await prepare(`belay accept ${runId}; git merge --ff-only belay/${runId}`);
    return { RUN: runId };
  },
};
