import { Wallet } from "lucide-react";
import type { ReactNode } from "react";
import { ForRole } from "@/components/access/for-role";
import { StatusText } from "@/components/ui/badge";
import { Code } from "@/components/ui/text";
import type { ProjectView } from "@/server/api/routers/projects";
import { counted, formatUsd } from "@/server/receipt/figures";
import { EditLimits } from "./edit-limits";

export function ProjectRow({ project, isDefault }: { project: ProjectView; isDefault: boolean }): ReactNode {
  const { capped, queued } = project;
  return (
    <li className="grid gap-3 px-4 py-4">
      <div className="flex items-start justify-between gap-3">
        <div className="min-w-0">
          <h2 className="truncate font-medium">{project.name}</h2>
          <p className="flex flex-wrap items-center gap-x-3 text-xs text-muted">
            <Code text={project.id} />
            {isDefault && <span>Takes runs that name no project</span>}
            {capped > 0 && (
              <StatusText label={`${counted(capped, "run")} waiting at a cap`} tone="warn" icon={Wallet} />
            )}
          </p>
        </div>
        <ForRole needs="lead">
          <EditLimits project={project} />
        </ForRole>
      </div>
      <dl className="grid gap-x-8 gap-y-3 text-sm sm:grid-cols-3">
        <Gauge name="Today" used={project.todayUsd} limit={project.dailyUsd} format={formatUsd} />
        <Gauge name="This month" used={project.monthUsd} limit={project.monthlyUsd} format={formatUsd} />
        <Gauge
          name={queued > 0 ? `Running (${queued.toLocaleString("en")} queued)` : "Running"}
          used={project.running}
          limit={project.concurrency}
          format={String}
        />
      </dl>
    </li>
  );
}

interface GaugeProps {
  name: string;
  used: number;
  limit: number | null;
  format(value: number): string;
}

function Gauge({ name, used, limit, format }: GaugeProps): ReactNode {
  return (
    <div className="grid grid-cols-[auto_1fr] content-start gap-x-2 gap-y-1.5">
      <dt className="text-muted">{name}</dt>
      <dd className="text-right tabular-nums">
        <span className="font-medium">{format(used)}</span>
        <span className="text-muted">{limit === null ? ", no limit" : ` of ${format(limit)}`}</span>
      </dd>
      <dd aria-hidden className="col-span-2 h-1.5 rounded-full bg-wash">
        <div
          className="h-full rounded-full bg-accent-solid transition-[width]"
          style={{ width: `${limit === null ? 0 : Math.min(1, used / limit) * 100}%` }}
        />
      </dd>
    </div>
  );
}
