import { Scale } from "lucide-react";
import type { ReactNode } from "react";
import { StatusText } from "@/components/ui/badge";
import { Item } from "@/components/ui/item";
import { NO_RULING, RULING, SCRIPTED } from "@/components/ui/statuses";
import { Code, Prose, Verbatim } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import type { Ruling } from "@/server/run/evidence";

const SECTIONS: Record<Ruling["section"], string> = {
  acceptance: "Acceptance",
  constraints: "Constraint",
  approval_required: "Approval required",
};

const SOURCES: Record<Ruling["citations"][number]["source"], string> = {
  file: "From the file",
  diff: "From the diff of",
  check: "From the check",
  effect: "From the effect",
};

/** A sentence of the contract, and the ruling on it if there is one. */
export function RulingRow({
  section,
  sentence,
  ruling,
  children,
}: Pick<Ruling, "section" | "sentence"> & { ruling: Ruling | undefined; children?: ReactNode }): ReactNode {
  return (
    <Item icon={<Scale className="text-muted" />}>
      <div className="flex items-start justify-between gap-3">
        <Prose text={sentence} className="font-medium" />
        <span className="mt-0.5 flex">
          <StatusText {...(ruling ? RULING[ruling.decision] : NO_RULING)} />
        </span>
      </div>
      <p className="flex flex-wrap items-center gap-x-2 text-xs leading-5 text-muted">
        <span>
          {SECTIONS[section]}
          {ruling && `, ruled by ${ruling.by.kind === "judge" ? "the judge " : ""}${oneLine(ruling.by.name)}`}
        </span>{" "}
        {ruling?.by.kind === "judge" && ruling.by.scripted && <StatusText {...SCRIPTED} label="Scripted judge" />}
      </p>
      {ruling && <Prose text={ruling.reason} className="mt-1" />}
      {ruling && <Citations citations={ruling.citations} />}
      {children}
    </Item>
  );
}

export function Citations({ citations }: Pick<Ruling, "citations">): ReactNode {
  return citations.map(({ source, name, quote }, index) => (
    <figure key={index} className="mt-2">
      <figcaption className="mb-1 text-xs text-muted">
        {SOURCES[source]} <Code text={name} />
      </figcaption>
      <blockquote className="border-l-2 border-line-strong">
        <Verbatim text={quote} />
      </blockquote>
    </figure>
  ));
}

export function RulingRows({ rulings }: { rulings: Ruling[] }): ReactNode {
  return rulings.map((ruling, index) => (
    <RulingRow key={index} section={ruling.section} sentence={ruling.sentence} ruling={ruling} />
  ));
}
