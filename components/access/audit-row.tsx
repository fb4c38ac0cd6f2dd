import Link from "next/link";
import type { ReactNode } from "react";
import { setQuery } from "@/components/ui/query";
import { Code } from "@/components/ui/text";
import { dateAndTime } from "@/components/ui/time";
import type { AuditView } from "@/server/api/routers/audit";
import { oneLine } from "@/server/base/visible";
import { partyOf } from "@/server/run/records";
import { Tag } from "./row";

export function AuditRow({ entry }: { entry: AuditView }): ReactNode {
  const { at, actor, address, action, target, detail } = entry;
  const facts = Object.entries(detail).map(([name, value]) => `${inWords(name)}: ${shown(value)}`);
  return (
    <li className="grid grid-cols-1 gap-x-4 gap-y-0.5 px-4 py-2.5 text-sm md:grid-cols-[9.5rem_9rem_minmax(0,1fr)]">
      <div className="flex gap-x-2 text-xs leading-5 text-muted tabular-nums md:flex-col">
        <time dateTime={at}>{dateAndTime(at)}</time>
        <span>{address}</span>
      </div>
      <div>
        <Narrowing by={{ actor: partyOf(actor) }}>{oneLine(actor.name)}</Narrowing>{" "}
        {actor.kind === "token" && <Tag>token</Tag>}
      </div>
      <div>
        <div className="flex flex-wrap items-baseline gap-x-3">
          <Narrowing by={{ action }}>
            <Code text={action} className="font-semibold" />
          </Narrowing>
          {target && (
            <Narrowing by={{ target }}>
              <Code text={target} />
            </Narrowing>
          )}
          {target && /^run_\w+$/.test(target) && (
            <Link href={`/runs/${target}`} prefetch={false} className="link text-xs">
              Open the run
            </Link>
          )}
        </div>
        {facts.length > 0 && <p className="text-xs leading-5 text-muted">{facts.join(" · ")}</p>}
      </div>
    </li>
  );
}

function inWords(name: string): string {
  return name.replaceAll(/(?<=[a-z])[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
}

function shown(value: unknown): string {
  if (typeof value === "boolean") return value ? "yes" : "no";
  const text = String(value ?? "none");
  return new Date(text).toJSON() === text ? dateAndTime(text) : oneLine(text, 200);
}

function Narrowing({ by, children }: { by: Record<string, string>; children: ReactNode }): ReactNode {
  return (
    <button
      type="button"
      title="Show only these"
      className="min-w-0 text-left hover:underline"
      onClick={() => setQuery(by)}
    >
      {children}
    </button>
  );
}
