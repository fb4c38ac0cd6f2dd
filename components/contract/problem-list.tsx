import { CircleX, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Section } from "@/components/ui/page";
import { visible } from "@/server/base/visible";
import type { Problem } from "@/server/contract/findings";

export function ProblemList({
  title,
  problems,
  goTo,
}: {
  title: "Problems" | "Warnings";
  problems: Problem[];
  goTo(problem: Problem): void;
}): ReactNode {
  if (problems.length === 0) return null;
  return (
    <Section title={title} count={problems.length}>
      <ul className="panel divide-y">
        {problems.map((problem, index) => (
          <li key={index}>
            <button
              type="button"
              onClick={() => goTo(problem)}
              className="flex w-full gap-2 px-3 py-2 text-left text-sm -outline-offset-2 hover:bg-wash/60"
            >
              {title === "Problems" ? (
                <CircleX className="mt-0.5 text-bad" />
              ) : (
                <TriangleAlert className="mt-0.5 text-warn" />
              )}
              <span className="min-w-0">
                <code className="mr-0.5 text-xs text-muted">
                  {problem.line}:{problem.column}
                </code>{" "}
                {visible(problem.message)}
              </span>
            </button>
          </li>
        ))}
      </ul>
    </Section>
  );
}
