import type { ReactNode } from "react";

export function PageHeader({
  title,
  lead,
  children,
}: {
  title: string;
  lead: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <header className="mb-5 flex flex-wrap items-center justify-between gap-3">
      <div>
        <h1 className="text-xl font-semibold tracking-tight">{title}</h1>
        <p className="mt-0.5 text-sm text-muted">{lead}</p>
      </div>
      {children}
    </header>
  );
}

export function Section({
  title,
  count,
  note,
  children,
}: {
  title: string;
  count?: number;
  note?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  return (
    <section aria-label={title} className="min-w-0">
      <div className="flex break-after-avoid flex-wrap items-center gap-x-2">
        <h2 className="text-xs leading-5 font-semibold tracking-wider uppercase">{title}</h2>
        {count ? <span className="rounded-full bg-wash px-1.5 text-xs text-muted tabular-nums">{count}</span> : null}
        {note && <span className="text-sm text-muted">{note}</span>}
      </div>
      {children && <div className="mt-2">{children}</div>}
    </section>
  );
}

export function WithAside({ aside, children }: { aside: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="grid grid-cols-1 items-start gap-8 xl:grid-cols-[minmax(0,1fr)_15.5rem]">
      <div className="grid grid-cols-1 gap-6">{children}</div>
      <aside className="grid grid-cols-1 gap-6 text-sm max-xl:border-t max-xl:pt-6 sm:max-xl:grid-cols-2 xl:sticky xl:top-6">
        {aside}
      </aside>
    </div>
  );
}

/** Rows with no value are left out. */
export function Facts({ rows }: { rows: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="grid grid-cols-[4.75rem_minmax(0,1fr)] items-baseline gap-x-2 gap-y-1.5 text-sm">
      {Object.entries(rows).map(([name, value]) =>
        value === null || value === undefined ? null : (
          <div key={name} className="contents">
            <dt className="text-muted">{name}</dt>
            <dd>{value}</dd>
          </div>
        ),
      )}
    </dl>
  );
}
