import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { StatusText } from "@/components/ui/badge";
import { FirstFew } from "@/components/ui/first-few";
import { Section } from "@/components/ui/page";
import { Code, Prose } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import { RISKS } from "@/server/contract/risks";
import { counted } from "@/server/receipt/figures";
import { BY_DEFAULT, OUTCOME, RISK } from "./looks";
import type { PolicyReport } from "./shapes";

const EXAMPLE_CHARACTERS = 120;

/** Of a valid policy, whose examples therefore all hold. */
export function RuleList({ report: { rules, examples } }: { report: PolicyReport }): ReactNode {
  const count = examples.flat().length;
  if (rules.length === 0) return null;
  return (
    <Section title="Rules" count={rules.length} note={count > 0 && `${counted(count, "example")} passed`}>
      <div className="panel divide-y">
        <FirstFew items={[...rules]} noun="rule">
          {({ name, outcome }, index) => (
            <div key={index} className="grid gap-1 px-3 py-2 text-sm">
              <div className="flex items-start justify-between gap-2">
                <Prose text={name} className="font-medium" />
                <span className="mt-0.5 flex">
                  <StatusText {...OUTCOME[outcome]} />
                </span>
              </div>
              {examples[index]?.map(({ expect, ...call }, place) => (
                <p key={place} className="flex gap-1.5 text-xs text-muted">
                  <Check className="size-3.5! translate-y-px text-good" />
                  <span className="min-w-0">
                    <Code text={callText(call)} />{" "}
                    <span className="whitespace-nowrap">→ {expect.replace("_", " ")}</span>
                  </span>
                </p>
              ))}
            </div>
          )}
        </FirstFew>
      </div>
    </Section>
  );
}

function callText(call: object): string {
  const parts = Object.entries(call).map(([key, value]: [string, unknown]) =>
    typeof value === "string" ? value : `${key === "args" ? "" : `${key}: `}${JSON.stringify(value)}`,
  );
  return oneLine(parts.join(" ") || "any call", EXAMPLE_CHARACTERS);
}

export function Defaults(): ReactNode {
  return (
    <Section title="With no rule">
      <dl className="panel divide-y text-sm">
        {RISKS.map((risk) => (
          <div key={risk} className="flex items-center justify-between gap-2 px-3 py-1.5">
            <dt className="flex">
              <StatusText {...RISK[risk]} />
            </dt>
            <dd>{BY_DEFAULT[risk]}</dd>
          </div>
        ))}
      </dl>
      <p className="mt-2 text-xs text-muted">
        The strictest matching rule of the organisation, the project and the contract wins. An irreversible tool needs a
        rule with its exact name, and then a second person.
      </p>
    </Section>
  );
}
