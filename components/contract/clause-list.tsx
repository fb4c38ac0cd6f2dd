import { Lock, MessageSquare, Scale } from "lucide-react";
import type { ReactNode } from "react";
import { StatusText, type Status } from "@/components/ui/badge";
import { Section } from "@/components/ui/page";
import { Prose } from "@/components/ui/text";
import type { Clause, Hold } from "@/server/contract/contract";

const HOLDS: Record<Hold, Status> = {
  enforced: { label: "Enforced", tone: "good", icon: Lock },
  judged: { label: "Judged", tone: "warn", icon: Scale },
  advisory: { label: "Advisory", tone: "neutral", icon: MessageSquare },
};

export function ClauseList({
  clauses,
  title = "How each clause is held",
}: {
  clauses: Clause[];
  title?: string;
}): ReactNode {
  return (
    <Section title={title}>
      <ul className="panel divide-y">
        {heldAlike(clauses).map(({ section, hold, how, texts }, index) => (
          <li key={index} className="px-3 py-2 text-sm">
            <p className="flex items-center justify-between gap-2">
              <code className="text-xs text-muted">{section}</code>
              <StatusText {...HOLDS[hold]} />
            </p>
            <Prose text={texts.join(section === "budget" ? ", " : "\n")} className="my-0.5" />
            <p className="text-xs text-muted">{how}</p>
          </li>
        ))}
      </ul>
    </Section>
  );
}

/** Neighbours that are held in the same way share a row. */
function heldAlike(clauses: Clause[]): (Clause & { texts: string[] })[] {
  const rows: (Clause & { texts: string[] })[] = [];
  for (const clause of clauses) {
    const row = rows.at(-1);
    if (row?.section === clause.section && row.how === clause.how) row.texts.push(clause.text);
    else rows.push({ ...clause, texts: [clause.text] });
  }
  return rows;
}
