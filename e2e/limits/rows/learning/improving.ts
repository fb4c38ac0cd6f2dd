import { finish } from "../../../support/scripts";
import { taking } from "../../clock";
import { input } from "../../probes";
import { counting, inside, many, page, refused, row, slow, x } from "../../row";
import { failedTrials, newProject } from "../../seeds";
import { saveCase } from "./common";

const REJECTED = "The proposal is rejected";

const loop = (field) => input("improvements.start", (n) => ({ [field]: n }));
const proposed = (edits) =>
  slow(async (n) => {
    const { guard } = await import("@/server/learning/loop/guard");
    const bounds = { files: [], heldIn: [], heldOut: { areIn: () => false }, examples: [], tried: [] };
    const { ground, reason } = guard(JSON.stringify({ title: "a", ...edits(n) }), bounds);
    return { ok: ground !== "too_large", reason };
  });
const edit = (text) => ({ path: "system-prompt.md", text });

export const IMPROVING_ROWS = page("improving", "Improvement loop", [
  refused("Rounds of a loop", "run/improvements#MAX_ROUNDS", "", loop("rounds")),
  refused("Proposals in a round", "run/improvements#MAX_PROPOSALS", "", loop("proposals")),
  refused("Looks at the held-out cases", "run/improvements#MAX_LOOKS", "", loop("looks")),
  refused("`maxTrials`", 1_000_000, "", loop("maxTrials")),
  refused("The proposer's window", 10_000_000, "tokens", loop("proposerTokens")),
  row(
    "The time for its reply",
    "learning/loop/propose#REPLY_MS",
    "ms",
    "There is no proposal",
    inside(async (n, world) => {
      const { until } = await import("../../../support/site");
      const contract = (name) => `objective: Make ${name}\nbudget: { attempts: 1 }\nacceptance: { file: ${name} }`;
      const suite = `late-${n}`;
      for (const name of "abcdefg")
        await saveCase(world, {
          suite,
          name,
          contract: contract(name),
          split: name === "a" ? "held_in" : "held_out",
        });
      const models = { model: world.model([finish]), proposer: world.model([{ text: "In time.", delay_ms: 200 }]) };
      const { reply, reason } = await taking(n, /at ask\d* /, async () => {
        const { id } = await world.post("improvements.start", {
          suite,
          ...models,
          rounds: 1,
          proposals: 1,
          trials: 1,
        });
        return until(() =>
          world.journal.database.prisma.proposal.findFirst({ where: { improvementId: id, status: "refused" } }),
        );
      });
      return { ok: reply === "In time.", reason };
    }),
  ),
  row(
    "Its reply",
    "learning/loop/reply#MAX_REPLY_BYTES",
    "bytes",
    REJECTED,
    proposed((n) => ({ rationale: x(n - '{"title":"a","rationale":""}'.length) })),
  ),
  row(
    "Edits of a proposal",
    "run/improvements#MAX_PROPOSAL_EDITS",
    "",
    REJECTED,
    proposed((n) => ({ edits: many(n).map(edit) })),
  ),
  row(
    "Their text together",
    "run/improvements#MAX_PROPOSAL_CHARACTERS",
    "characters",
    REJECTED,
    proposed((n) => ({ edits: [edit(x(n))] })),
  ),
  refused(
    "Skills of a proposer, with Belay's own",
    "run/improvements#MAX_PROPOSER_SKILLS",
    "",
    inside(
      counting(
        async (n, world) => {
          await world.shared("skilled", () => saveCase(world, { suite: "skilled" }));
          await world.post("improvements.saveSkill", { suite: "skilled", name: `s${n}`, text: "a" });
        },
        async () => 1,
      ),
    ),
  ),
  refused(
    "One such skill",
    "run/improvements#MAX_PROPOSER_SKILL_CHARACTERS",
    "characters",
    input("improvements.saveSkill", (n) => ({ text: x(n) })),
  ),
  row(
    "Failed trials that a round diagnoses",
    "learning/loop/mine#MAX_MINED",
    "",
    "The latest are taken",
    inside(async (n, world) => {
      const { mine } = await import("@/server/learning/loop/mine");
      const [trial] = await failedTrials(world);
      return (
        (
          await mine(
            world.journal,
            many(n, () => trial),
          )
        )[0].trials === n
      );
    }),
  ),
  row(
    "Weaknesses in a round",
    "learning/loop/mine#MAX_WEAKNESSES",
    "",
    "The rest are left out",
    inside(async (n, world) => {
      const { mine } = await import("@/server/learning/loop/mine");
      const { length } = await mine(world.journal, (await failedTrials(world)).slice(0, n));
      return { ok: length === n, length };
    }),
  ),
  row(
    "Earlier proposals that are remembered",
    "learning/loop/history#MAX_REMEMBERED",
    "",
    "The latest are kept",
    inside(async (n, world) => {
      const { earlierProposals } = await import("@/server/learning/loop/history");
      const { database } = world.journal;
      const project = await newProject(world, `proposals ${n}`);
      const row = await database.prisma.improvement.create({
        data: { ...project, id: `loop${n}`, suite: "a", baseline: 1, terms: "{}", finishedAt: new Date() },
      });
      const proposal = { ...project, improvementId: row.id, round: 1, status: "rejected" };
      await database.prisma.proposal.createMany({
        data: many(n, (place) => ({ ...proposal, id: `p${n}_${place}`, place })),
      });
      return (await earlierProposals(database, row)).length === n;
    }),
  ),
]);
