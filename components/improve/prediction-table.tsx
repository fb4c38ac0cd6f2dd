import { Equal, TrendingDown, TrendingUp } from "lucide-react";
import type { ReactNode } from "react";
import { StatusText, type Status } from "@/components/ui/badge";
import { Section } from "@/components/ui/page";
import { oneLine } from "@/server/base/visible";
import { formatShare } from "@/server/run/evals";
import { None } from "./detail";
import type { ProposalView } from "./looks";

const HAPPENED: Record<"better" | "worse" | "same", Status> = {
  better: { label: "Better", tone: "good", icon: TrendingUp },
  worse: { label: "Worse", tone: "bad", icon: TrendingDown },
  same: { label: "No change", tone: "neutral", icon: Equal },
};
const CELL = "py-2 pr-3 first:pl-4";

/** Each held-in case that the proposer named, or that changed. */
export function PredictionTable({ proposal: { prediction, score } }: { proposal: ProposalView }): ReactNode {
  const { fixes, risks } = prediction;
  const names = [...new Set([...fixes, ...risks, ...(score?.fixed ?? []), ...(score?.broken ?? [])])];
  const predicted = (name: string): string =>
    fixes.includes(name) ? "Fixes it" : risks.includes(name) ? "Risks it" : "Nothing";
  return (
    <Section title="Prediction" note={score && `It scores ${formatShare(score.value)}.`}>
      {names.length === 0 ? (
        <None>It named no case.</None>
      ) : (
        <div className="panel">
          <table className="w-full text-left text-sm">
            <thead className="text-xs text-muted">
              <tr>
                {["Held-in case", "The model said", "What happened"].map((heading) => (
                  <th key={heading} scope="col" className={`${CELL} font-medium`}>
                    {heading}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {names.map((name) => (
                <tr key={name} className="border-t">
                  <th scope="row" className={`${CELL} font-medium wrap-anywhere`}>
                    {oneLine(name)}
                  </th>
                  <td className={CELL}>{predicted(name)}</td>
                  <td className={CELL}>
                    {score ? (
                      <StatusText
                        {...HAPPENED[
                          score.fixed.includes(name) ? "better" : score.broken.includes(name) ? "worse" : "same"
                        ]}
                      />
                    ) : (
                      <span className="text-muted">Not measured</span>
                    )}
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </Section>
  );
}
