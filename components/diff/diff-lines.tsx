import { clsx } from "clsx";
import { useMemo, useState, type ReactNode } from "react";
import { ShowMore } from "@/components/ui/text";
import { visible } from "@/server/base/visible";
import { changedWords, type Piece } from "./changed-words";
import type { DiffLine } from "./file-diffs";

const LINES_AT_ONCE = 1000;

const LOOKS = {
  added: { sign: "+", row: "bg-good-soft", signColour: "text-good", mark: "bg-good-mark" },
  removed: { sign: "−", row: "bg-bad-soft", signColour: "text-bad", mark: "bg-bad-mark" },
  kept: { sign: "", row: "", signColour: "", mark: "" },
  note: { sign: "", row: "bg-sunken text-muted", signColour: "", mark: "" },
};

export function DiffLines({ lines, first = LINES_AT_ONCE }: { lines: DiffLine[]; first?: number }): ReactNode {
  const [limit, setLimit] = useState(first);
  const shown = useMemo(() => lines.slice(0, limit), [lines, limit]);
  const words = useMemo(() => changedWords(shown), [shown]);
  const highest = shown.reduce((most, line) => Math.max(most, line.oldNumber ?? 0, line.newNumber ?? 0), 0);
  const digits = highest === 0 ? 0 : Math.max(2, String(highest).length);
  const hidden = lines.length - shown.length;
  return (
    <div>
      <div className="font-mono text-xs leading-5">
        {shown.map((line, index) => (
          <Row key={index} line={line} digits={digits} pieces={words.get(line)} />
        ))}
      </div>
      {hidden > 0 && (
        <ShowMore onClick={() => setLimit(limit + LINES_AT_ONCE)}>
          {hidden > LINES_AT_ONCE
            ? `Show ${LINES_AT_ONCE} of the other ${hidden} lines`
            : `Show all ${lines.length} lines`}
        </ShowMore>
      )}
    </div>
  );
}

function Row({ line, digits, pieces }: { line: DiffLine; digits: number; pieces?: Piece[] }): ReactNode {
  const { sign, row, signColour, mark } = LOOKS[line.kind];
  const number = (value: number | undefined): ReactNode => (
    <span className="shrink-0 text-right text-muted select-none" style={{ width: `${digits + 1.5}ch` }}>
      {value}
    </span>
  );
  return (
    <div className={clsx("flex min-h-5 pr-3", row)}>
      {digits > 0 && number(line.oldNumber)}
      {digits > 0 && number(line.newNumber)}
      <span className={clsx("w-6 shrink-0 text-center select-none sm:w-7", signColour)}>{sign}</span>
      <span className="min-w-0 whitespace-pre-wrap">
        {(pieces ?? [{ text: line.text, changed: false }]).map(({ text, changed }, index) => (
          <span key={index} className={changed ? `rounded-xs ${mark}` : undefined}>
            {visible(text.endsWith("\r") && line.text.endsWith(text) ? text.slice(0, -1) : text)}
          </span>
        ))}
        {line.text.endsWith("\r") && <span className="pl-1 text-[0.625rem] text-muted select-none">CR</span>}
      </span>
    </div>
  );
}
