import { clsx } from "clsx";
import type { ReactNode } from "react";
import { Disclosure } from "@/components/ui/disclosure";
import { Section } from "@/components/ui/page";
import { Code, Verbatim } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import type { InspectedPart, Inspection, Omission } from "@/server/run/inspection";

const GROUPS: { group: InspectedPart["group"]; title: string; colour: string }[] = [
  { group: "fixed", title: "Prompt and tools", colour: "bg-muted" },
  { group: "brief", title: "Brief", colour: "bg-accent-solid" },
  { group: "turns", title: "Recent turns", colour: "bg-accent-solid/40" },
];

function groupsOf(parts: InspectedPart[]): ((typeof GROUPS)[number] & { parts: InspectedPart[]; tokens: number })[] {
  return GROUPS.map((look) => {
    const own = parts.filter(({ group }) => group === look.group);
    return { ...look, parts: own, tokens: own.reduce((sum, { tokens }) => sum + tokens, 0) };
  }).filter((group) => group.parts.length > 0);
}

const figure = (tokens: number): string => tokens.toLocaleString("en");

/** The window, and how much of it each group fills. */
export function WindowBar({
  parts,
  tokens,
  window,
}: Pick<Inspection, "parts" | "tokens"> & { window: number }): ReactNode {
  const groups = groupsOf(parts);
  const legend = [...groups, { title: "Free", colour: "bg-wash border", tokens: Math.max(0, window - tokens) }];
  return (
    <div>
      <div aria-hidden className="flex h-3 gap-px overflow-clip rounded bg-wash">
        {groups.map((group) => (
          <span
            key={group.title}
            className={clsx("min-w-0.5", group.colour)}
            style={{ width: `${(100 * group.tokens) / window}%` }}
          />
        ))}
      </div>
      <ul className="mt-2 flex flex-wrap gap-x-4 gap-y-1 text-xs text-muted">
        {legend.map((item) => (
          <li key={item.title} className="flex items-center gap-1.5">
            <span aria-hidden className={clsx("size-2.5 rounded-sm", item.colour)} />
            {item.title} <span className="text-ink tabular-nums">{figure(item.tokens)}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}

export function Parts({ parts }: Pick<Inspection, "parts">): ReactNode {
  const largest = parts.reduce((most, { tokens }) => Math.max(most, tokens), 1);
  return groupsOf(parts).map((group) => (
    <Section key={group.title} title={group.title} note={`${figure(group.tokens)} tokens`}>
      <div className="panel divide-y">
        {group.parts.map(({ name, title, tokens, text }) => (
          <Disclosure
            key={name}
            summary={
              <>
                <span className="min-w-0 grow truncate">{oneLine(title)}</span>
                <span aria-hidden className="w-10 shrink-0 sm:w-32">
                  <span
                    className={clsx("block h-1.5 min-w-0.5 rounded-full", group.colour)}
                    style={{ width: `${(100 * tokens) / largest}%` }}
                  />
                </span>
                <span className="w-12 shrink-0 text-right text-muted tabular-nums">{figure(tokens)}</span>
              </>
            }
          >
            <Verbatim text={text} />
          </Disclosure>
        ))}
      </div>
    </Section>
  ));
}

export function LeftOut({ leftOut }: { leftOut: Omission[] }): ReactNode {
  return (
    <Section title="Left out" count={leftOut.length} note={leftOut.length === 0 && "Nothing."}>
      {leftOut.length > 0 && (
        <ul className="panel divide-y text-sm">
          {leftOut.map(({ what, why, tokens, file }, index) => (
            <li key={index} className="grid grid-cols-[minmax(0,1fr)_auto] gap-x-3 px-3 py-2">
              <span>{oneLine(what)}</span>
              <span className="text-muted tabular-nums">{tokens !== null && figure(tokens)}</span>
              <span className="col-span-2 text-muted">
                {why}
                {file && (
                  <>
                    {" "}
                    The agent has it in <Code text={file} />.
                  </>
                )}
              </span>
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}
