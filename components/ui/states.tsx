import { CircleX, RotateCw, type LucideIcon } from "lucide-react";
import { useState, type ReactNode } from "react";
import { explain } from "@/components/api/failure";
import { Button } from "./button";

export function Loading({ what, rows = 4 }: { what: string; rows?: number }): ReactNode {
  return (
    <output aria-label={`Loading ${what}`} className="panel block divide-y">
      {Array.from({ length: rows }, (_, row) => (
        <span key={row} className="grid gap-2 px-4 py-4 motion-safe:animate-pulse">
          <span className="h-3 w-1/4 rounded bg-wash" />
          <span className="h-3 w-2/3 rounded bg-wash" />
        </span>
      ))}
    </output>
  );
}

export function Empty({
  icon: Icon,
  title,
  action,
  children,
}: {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="panel grid justify-items-center px-6 py-14 text-center">
      <span className="mb-3 rounded-xl border bg-sunken p-2.5 text-muted">
        <Icon className="size-5" />
      </span>
      <h2 className="font-semibold">{title}</h2>
      <p className="mt-1 max-w-md text-sm text-muted">{children}</p>
      {action && <div className="mt-4">{action}</div>}
    </div>
  );
}

export function Failed({
  what,
  error,
  busy,
  retry,
}: {
  what: string;
  error: unknown;
  busy?: boolean;
  retry(): unknown;
}): ReactNode {
  const again = (
    <Button icon={<RotateCw />} busy={busy} onClick={() => retry()}>
      Try again
    </Button>
  );
  return (
    <div role="alert">
      <Empty icon={CircleX} title={`Could not load ${what}`} action={again}>
        {explain(error)}
      </Empty>
    </div>
  );
}

interface Query<Data> {
  data: Data | undefined;
  error: unknown;
  errorUpdateCount: number;
  isFetching: boolean;
  refetch(): unknown;
}

/** What was loaded stays on the page when a later refresh fails. The shell says that Belay is out of reach. */
export function Loaded<Data>({
  query,
  what,
  rows,
  children,
}: {
  query: Query<Data>;
  what: string;
  rows?: number;
  children(data: Data): ReactNode;
}): ReactNode {
  // A query forgets its error while it asks again, which would make a polled page flicker.
  const [error, setError] = useState(query.error);
  if (query.error && query.error !== error) setError(query.error);

  if (query.data !== undefined) return children(query.data);
  return error && query.errorUpdateCount > 0 ? (
    <Failed what={what} error={error} busy={query.isFetching} retry={query.refetch} />
  ) : (
    <Loading what={what} rows={rows} />
  );
}
