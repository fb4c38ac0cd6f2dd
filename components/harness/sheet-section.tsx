import type { ReactNode } from "react";
import type { Outputs } from "@/components/api/outputs";

export function SheetSection({ title, rows }: Outputs["harness"]["sheet"]["sections"][number]): ReactNode {
  return (
    <section aria-label={title} className="panel">
      <table className="w-full table-fixed text-left text-sm">
        <thead className="bg-sunken">
          <tr className="*:px-3 *:py-2">
            <th scope="col" className="w-30 sm:w-44">
              <h2 className="font-semibold">{title}</h2>
            </th>
            <th scope="col" className="text-xs font-medium text-muted">
              Configured
            </th>
            <th scope="col" className="text-xs font-medium text-muted">
              Used
            </th>
          </tr>
        </thead>
        <tbody>
          {rows.map(({ label, configured, used }) => (
            <tr key={label} className="border-t align-top *:px-3 *:py-1.5">
              <th scope="row" className="font-normal text-muted">
                {label}
              </th>
              <Cell text={configured} />
              <Cell text={used} />
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function Cell({ text }: { text: string | null }): ReactNode {
  return <td className={text === null ? "text-muted" : undefined}>{text ?? "–"}</td>;
}
