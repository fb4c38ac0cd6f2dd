import type { ReactNode } from "react";
import { Section } from "@/components/ui/page";

/** An empty section keeps its heading and says so, because "nothing here" is part of the receipt. */
export function ListSection({
  title,
  note,
  none,
  children,
}: {
  title: string;
  note?: string;
  none: string;
  children: ReactNode[];
}): ReactNode {
  if (children.length === 0) return <Section title={title} note={none} />;
  return (
    <Section title={title} count={children.length} note={note}>
      <div className="panel divide-y">{children}</div>
    </Section>
  );
}
