import type { ReactNode } from "react";
import type { Outputs } from "@/components/api/outputs";

/** On a phone, the label stands above the two values, which need the width. */
const STACKED = "grid-cols-2 max-sm:grid";

export function SheetSection({ title, rows }: Outputs["harness"]["sheet"]["sections"][number]): ReactNode {
  return (
    <section aria-label={title} className="panel">
      <table className="w-full table-fixed text-left text-sm max-sm:block">
        <thead className="bg-sunken max-sm:block">
          <tr className={`${STACKED} py-2 *:px-3 sm:*:py-2`}>
            <th scope="col" className="col-span-2 sm:w-44">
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
        <tbody className="max-sm:block">
          {rows.map(({ label, configured, used }) => (
            <tr key={label} className={`${STACKED} border-t py-1.5 align-top *:px-3 sm:*:py-1.5`}>
              <th scope="row" className="col-span-2 font-normal text-muted max-sm:text-xs">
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
