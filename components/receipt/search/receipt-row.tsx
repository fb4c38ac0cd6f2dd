import { CircleQuestionMark } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { Badge, StatusText } from "@/components/ui/badge";
import { REVIEW, SCRIPTED, VERDICT } from "@/components/ui/statuses";
import { TimeAgo } from "@/components/ui/time";
import type { ReceiptListItem } from "@/server/api/routers/receipt-search";
import { oneLine } from "@/server/base/visible";
import { counted } from "@/server/receipt/figures";

export function ReceiptRow({ item, project }: { item: ReceiptListItem; project: string | undefined }): ReactNode {
  const { id, name, objective, verdict, review, notVerified, changed } = item;
  const facts = [project, item.agent ?? item.model ?? "No agent", `${counted(changed, "file")} changed`];
  return (
    <li>
      <Link
        href={`/runs/${id}/receipt`}
        prefetch={false}
        className="grid grid-cols-[minmax(0,1fr)_auto] items-start gap-x-4 gap-y-1.5 px-4 py-3 -outline-offset-2 hover:bg-sunken md:grid-cols-[6rem_minmax(0,1fr)_auto]"
      >
        <div className="flex max-md:col-start-2 max-md:row-start-1">{verdict && <Badge {...VERDICT[verdict]} />}</div>
        <div>
          <p className="flex items-center gap-x-2.5 max-md:flex-wrap">
            <span className="truncate font-medium">{oneLine(name)}</span>
            {notVerified > 0 && (
              <StatusText label={`${notVerified} not verified`} tone="warn" icon={CircleQuestionMark} />
            )}
            {item.scripted && <StatusText {...SCRIPTED} />}
          </p>
          <p className="truncate text-sm text-muted">{oneLine(objective)}</p>
          <p className="mt-0.5 text-xs text-muted md:truncate">{oneLine(facts.filter(Boolean).join(" · "))}</p>
        </div>
        <div className="flex items-center gap-x-3 gap-y-1 text-xs text-muted max-md:col-span-2 md:mt-0.5 md:flex-col md:items-end">
          {review ? (
            <StatusText {...REVIEW[review]} />
          ) : (
            !item.rollbackOf && <span className="font-medium text-accent">Awaiting review</span>
          )}
          <TimeAgo at={item.finishedAt ?? item.createdAt} />
        </div>
      </Link>
    </li>
  );
}
