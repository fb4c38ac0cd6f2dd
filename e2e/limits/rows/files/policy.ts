import { withinTimeLimit } from "@/server/policy/conditions/evaluate";
import { survey } from "@/server/policy/invocations";
import { domainsOf } from "@/server/policy/conditions/addresses";
import { isListedQuery } from "@/server/policy/conditions/sql";
import { parsePolicy } from "@/server/policy/parse-policy";
import { shell } from "../../../support/scripts";
import { later } from "../../clock";
import { unless } from "../../probes";
import { condition, inside, many, padded, page, quick, refused, row, served, slow, within, x } from "../../row";

const rule = (fields) => parsePolicy(JSON.stringify({ rules: [{ tool: "a", then: "deny", ...fields }] }));
const isSure = (script) => survey(script).doubt === undefined;
const ASKS = "The call asks a person";

export const POLICY_ROWS = page("policy", "Policy", [
  refused(
    "Rules of a policy",
    "contract/rule-findings#MAX_RULES",
    "",
    slow((n) => parsePolicy(JSON.stringify({ rules: many(n, (each) => ({ tool: `t${each}`, then: "deny" })) }))),
  ),
  refused(
    "Running a policy's examples",
    "contract/rule-findings#EXAMPLES_TIME_LIMIT_MS",
    "ms",
    quick((n) => later(n, () => rule({ examples: [{ tool: "a", expect: "deny" }] }))),
  ),
  refused(
    "A rule's name",
    "contract/written-rule#MAX_NAME_LENGTH",
    "characters",
    quick((n) => rule({ name: x(n) })),
  ),
  refused(
    "A rule's reason",
    "contract/written-rule#MAX_REASON_LENGTH",
    "characters",
    quick((n) => rule({ reason: x(n) })),
  ),
  refused(
    "A rule's condition",
    "policy/conditions/check#MAX_CONDITION_LENGTH",
    "characters",
    quick((n) => rule({ when: condition(n) })),
  ),
  refused(
    "`expires`",
    "contract/quantities#MAX_EXPIRY_DAYS * 24 * HOUR",
    "ms",
    quick((n) => rule({ then: "ask", expires: `${n}ms` })),
  ),
  row(
    "One evaluation in a rule, a stage or a trigger. `matches` uses JavaScript's regular expressions.",
    "policy/conditions/evaluate#TIME_LIMIT_MS",
    "ms",
    "It fails",
    within(
      0.5,
      slow((n) =>
        unless(/timed out/, () =>
          withinTimeLimit(() => {
            for (const end = Date.now() + n; Date.now() < end;);
          }),
        ),
      ),
    ),
  ),
  row(
    "Text for `domains`",
    "policy/conditions/addresses#MAX_LENGTH",
    "characters",
    "The condition fails",
    quick((n) => {
      try {
        return domainsOf(padded("", n, "@a.example"));
      } catch (error) {
        return { ok: false, why: error.message };
      }
    }),
  ),
  row(
    "Text for the SQL functions",
    "policy/conditions/sql#MAX_LENGTH",
    "characters",
    "They give false",
    quick((n) => isListedQuery(padded("select '", n, "'"), ["select ?"])),
  ),
  row(
    "A script that is read for command rules",
    "policy/invocations#MAX_SCRIPT_LENGTH",
    "characters",
    ASKS,
    quick((n) => isSure(padded("a #", n))),
  ),
  row(
    "Commands in that script",
    "policy/invocations#MAX_INVOCATIONS",
    "",
    ASKS,
    slow((n) => isSure("a;".repeat(n))),
  ),
  row(
    "Wrappers, shells or substitutions around a command",
    "policy/invocations#MAX_WRAPPER_DEPTH",
    "",
    ASKS,
    quick((n) => isSure(`${"env ".repeat(n)}a`)),
  ),
  refused(
    "Runs of a policy's replay (`--runs`; 100 by default)",
    1000,
    "",
    served((runs, { get }) => get("policies.suggestions", { runs })),
  ),
  row(
    "Events of a replay",
    "learning/past-calls#MAX_EVENTS",
    "",
    "Older runs are left out",
    inside(async (n, { post, run, pool }) => {
      const project = `events ${n}`;
      await post("projects.create", { name: project });
      await run([], {}, { project });
      const { runId } = await run([], {}, { project });
      // The older run's first event is then the nth.
      await pool.query("UPDATE runs SET head_seq = $1 WHERE id = $2", [n - 1, runId]);
      return (await post("policies.replay", { project, text: "rules: { tool: a, then: deny }" })).totals.runs === 2;
    }),
  ),
  row(
    "Ruling in a replay",
    "learning/replay#REPLAY_TIME_LIMIT_MS",
    "ms",
    "It stops there",
    inside(async (n, { run, settings, journal }) => {
      const [{ readPast }, { replay }] = await Promise.all([
        import("@/server/learning/past-calls"),
        import("@/server/learning/replay"),
      ]);
      await run([]);
      const past = await readPast({ journal, settings }, {}, 1);
      return (await later(n, () => replay(past, (each) => each.run))).totals.calls > 0;
    }),
  ),
  row(
    "Changes that a replay lists",
    "learning/replay#MAX_CHANGES_LISTED",
    "",
    "The rest are counted",
    served(async (n, { post, run }) => {
      const project = `replay ${n}`;
      await post("projects.create", { name: project });
      await run([{ calls: many(n, (each) => ({ tool: "read_file", args: { path: `f${each}` } })) }], {}, { project });
      return (
        (await post("policies.replay", { project, text: "rules: { tool: read_file, then: deny }" })).changes.length ===
        n
      );
    }),
  ),
  row(
    "Paths of one command that a replay sees",
    "gateway/checkpoint#CHANGES_IN_EVENT",
    "",
    "The rest are not ruled on",
    served(async (n, { run }) => {
      const { events } = await run([shell(`touch $(seq ${n})`)]);
      return events.find(({ type }) => type === "workspace.changed").changes.length === n;
    }),
  ),
  row(
    "Suggestions",
    "learning/suggestions#MAX_SUGGESTIONS",
    "",
    "The rest are left out",
    served(async (n, { post, get, run }) => {
      const project = `suggestions ${n}`;
      await post("projects.create", { name: project });
      const calls = many(5 * n, (each) => ({
        tool: "write_file",
        args: { path: `d${each % n}/f${each}`, content: "a" },
      }));
      await run(
        [{ calls }],
        { approves: true, policy: many(n, (each) => ({ path: `d${each}/**`, then: "ask" })) },
        { project },
      );
      const { length } = (await get("policies.suggestions", { project })).items;
      return { ok: length === n, length };
    }),
  ),
]);
