import { clsx } from "clsx";
import { CircleCheck, CircleDashed } from "lucide-react";
import type { ReactNode } from "react";
import type { Outputs } from "@/components/api/outputs";
import { Disclosure } from "@/components/ui/disclosure";

type Maturity = Outputs["harness"]["sheet"]["maturity"];

export function MaturityPanel({ maturity: { level, name, next, levels } }: { maturity: Maturity }): ReactNode {
  return (
    <section aria-label="Maturity" className="panel divide-y">
      <div className="grid gap-4 p-4">
        <h2 className="text-lg font-semibold tracking-tight">
          Level {level} of 4: {name}
        </h2>
        <ol aria-label="Levels" className="grid grid-cols-5 gap-1.5">
          {levels.map((each) => (
            <li key={each.level} aria-current={each.level === level ? "step" : undefined} className="text-xs">
              <span className={clsx("block h-1.5 rounded-full", each.level <= level ? "bg-accent-solid" : "bg-wash")} />
              <span className={clsx("mt-1.5 block", each.level === level ? "font-medium" : "text-muted")}>
                {each.level} <span className="max-sm:sr-only">{each.name}</span>
              </span>
            </li>
          ))}
        </ol>
        {next ? (
          <div className="text-sm">
            <h3 className="font-medium">
              To reach level {next.level}, {next.name.toLowerCase()}
            </h3>
            <ul className="mt-1 grid list-disc gap-1 pl-5">
              {next.steps.map((step) => (
                <li key={step}>{step}</li>
              ))}
            </ul>
          </div>
        ) : (
          <p className="text-sm">This is the highest level. It holds for as long as the latest runs bear it out.</p>
        )}
      </div>
      <Disclosure summary="What each level needs">
        {levels.slice(1).map((each) => (
          <Requirements key={each.level} {...each} />
        ))}
      </Disclosure>
    </section>
  );
}

function Requirements({ level, name, requirements }: Maturity["levels"][number]): ReactNode {
  return (
    <div className="px-4 py-3 text-sm">
      <h3 className="font-medium">
        {level} {name}
      </h3>
      <ul className="mt-1 grid gap-1">
        {requirements.map(({ text, met, found }) => (
          <li key={text} className="flex gap-2">
            {met ? <CircleCheck className="mt-0.5 text-good" /> : <CircleDashed className="mt-0.5 text-muted" />}
            <span>
              <span className="sr-only">{met ? "Met: " : "Not met: "}</span>
              {text} <span className="text-muted">({found})</span>
            </span>
          </li>
        ))}
      </ul>
    </div>
  );
}
