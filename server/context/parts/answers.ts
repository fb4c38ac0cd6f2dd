import { boundText } from "@/server/base/bounded-text";
import { oneLine } from "@/server/base/visible";
import { gistOf } from "@/server/run/calls";
import type { RunState } from "@/server/run/state";
import { section, type Part } from "../part";

const QUESTION_BYTES = 1000;
const GIST_CHARACTERS = 200;

export const ANSWERS: Part = {
  name: "answers",
  title: "People's answers",
  cut: "start",
  isDurable: true,
  text: (run) => section("What people answered and denied", answersOf(run)),
};

/** An approval covered its one call, and is not told. */
function answersOf({ approvals }: RunState): string[] {
  return approvals.flatMap(({ request, answer }) => {
    if (!answer) return [];
    const { kind, tool, args } = request;
    const who = oneLine(answer.by.name);
    const reason = answer.reason ? ` Reason: ${answer.reason}` : "";
    if (kind === "question") {
      const said =
        answer.decision === "approve"
          ? `answered: ${answer.reason ?? "Yes, go ahead."}`
          : `declined to answer.${reason}`;
      return [`Asked: ${boundText(String(args.question), QUESTION_BYTES)}\n${who} ${said}`];
    }
    if (answer.decision === "approve") return [];
    if (kind === "plan") return [`${who} denied a plan.${reason}`];
    const what =
      kind === "result" ? `the result (${request.reason})` : `${tool} ${oneLine(gistOf(tool, args), GIST_CHARACTERS)}`;
    return [`${who} denied ${what}.${reason}`];
  });
}
