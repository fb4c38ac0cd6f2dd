import { Zap } from "lucide-react";
import type { ReactNode } from "react";
import { Item } from "@/components/ui/item";
import { Section } from "@/components/ui/page";
import { Code, Output, Prose } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import { showValue, type ParameterValues } from "@/server/contract/parameters";
import { describeOrigin, type Origin } from "@/server/run/origin";

const SHORT_CHARACTERS = 200;

/** What started a run, and with which values. Nothing for a run that has neither. */
export function GivenSection({
  parameters = {},
  origin,
}: {
  parameters?: ParameterValues | undefined;
  origin?: Origin | undefined;
}): ReactNode {
  const values = Object.entries(parameters).map(([name, value]) => [name, showValue(value)] as const);
  if (values.length === 0 && !origin) return null;
  const note = values.length > 0 && "The agent was given these as untrusted data.";
  return (
    <Section title={values.length > 0 ? "Parameters" : "Origin"} note={note}>
      <div className="panel divide-y">
        {origin && (
          <Item icon={<Zap className="text-muted" />}>
            Started by {describeOrigin(origin)}. {origin.url && <ForgeLink url={origin.url} />}
          </Item>
        )}
        {values.length > 0 && (
          <dl className="grid grid-cols-1 gap-x-4 gap-y-1.5 px-3 py-2 text-sm sm:grid-cols-[auto_minmax(0,1fr)]">
            {values.map(([name, text]) => (
              <div key={name} className="contents">
                <dt className="text-muted">
                  <Code text={name} />
                </dt>
                <dd className="min-w-0">
                  {text.length <= SHORT_CHARACTERS ? (
                    <Prose text={text} />
                  ) : (
                    <div className="rounded-md border bg-sunken">
                      <Output text={text} />
                    </div>
                  )}
                </dd>
              </div>
            ))}
          </dl>
        )}
      </div>
    </Section>
  );
}

/** A shared receipt's address is only as good as its signature, so the scheme is checked here too. */
export function ForgeLink({ url }: { url: string }): ReactNode {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) return null;
  return (
    <a href={url} rel="noreferrer" target="_blank" className="text-accent underline underline-offset-2">
      Open on {oneLine(new URL(url).host)}
    </a>
  );
}
