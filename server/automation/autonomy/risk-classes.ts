import { judgeEditRisk } from "@/server/receipt/risks";
import type { Tolerable } from "@/server/run/dial";
import type { RunState } from "@/server/run/state";
import { standingVerification } from "@/server/run/verdict";

/** Each begins with Belay's own words, so that a path or a command in another risk cannot pass for it. */
const OPENINGS: [RegExp, Tolerable][] = [
  [/^(The (model|judge) is scripted:|Candidates whose model is scripted:)/, "scripted"],
  [/^The agent read untrusted content,/, "untrusted"],
  [/^Only the prompt held this clause,/, "advisory"],
  [/^(The check "|The checks of )/, "check_remarks"],
  [/^The outputs of /, "judged"],
  [/^The run was refused these hosts:/, "refused_hosts"],
  [/^(Belay saw only the remote agent's calls\.|The agent has its own tools for files and commands,)/, "outside_agent"],
  [/^No file changed\.$/, "no_change"],
  [/^(The provider did not report every token count,|The price of \S+ is unknown,)/, "uncertain_cost"],
];

/** What a lead must have named for this risk of the run's receipt to pass. Empty when nothing lets it pass. */
export function classesOf(run: RunState, risk: string): Tolerable[] {
  const edits = (standingVerification(run)?.judgeEdits ?? []).filter((edit) => judgeEditRisk(edit) === risk);
  return [
    ...edits.map(({ held }) => (held === "both" || held === "only_added_to" ? "checks_extended" : "checks_changed")),
    ...(run.base.notes.includes(risk) ? ["start_notes" as const] : []),
    ...OPENINGS.filter(([opening]) => opening.test(risk)).map(([, name]) => name),
  ];
}
