import type { ReactNode } from "react";
import { Code, Output } from "@/components/ui/text";
import { visible } from "@/server/base/visible";
import { showValue, type ParameterValues } from "@/server/contract/parameters";

const SHORT_CHARACTERS = 300;

/** A stage's inputs or outputs. A stranger or an agent may have written them. */
export function Values({ values }: { values: ParameterValues }): ReactNode {
  const entries = Object.entries(values).map(([name, value]) => [name, showValue(value)] as const);
  if (entries.length === 0) return null;
  return (
    <dl className="grid grid-cols-[fit-content(40%)_minmax(0,1fr)] items-baseline gap-x-3 gap-y-1 rounded-md border bg-sunken px-2.5 py-1.5 text-sm">
      {entries.map(([name, text]) => (
        <div key={name} className="contents">
          <dt className="text-muted">
            <Code text={name} />
          </dt>
          {text.length > SHORT_CHARACTERS ? (
            <dd className="panel col-span-2">
              <Output text={text} />
            </dd>
          ) : (
            <dd className="overflow-clip whitespace-pre-wrap">
              {visible(text) || <span className="text-muted">Empty</span>}
            </dd>
          )}
        </div>
      ))}
    </dl>
  );
}
