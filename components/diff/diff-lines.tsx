import { clsx } from "clsx";
import { Plus } from "lucide-react";
import { Fragment, useMemo, useState, type KeyboardEvent, type ReactNode } from "react";
import { ShowMore } from "@/components/ui/text";
import { changedWords } from "./changed-words";
import type { DiffLine } from "./file-diffs";
import type { FileNotes } from "./notes";
import { spansOf, type Span } from "./spans";
import { useHighlight } from "./use-highlight";

const LINES_AT_ONCE = 1000;

const LOOKS = {
  added: { sign: "+", row: "bg-good-soft", signColour: "text-good", mark: "bg-good-mark" },
  removed: { sign: "−", row: "bg-bad-soft", signColour: "text-bad", mark: "bg-bad-mark" },
  kept: { sign: "", row: "", signColour: "", mark: "" },
  note: { sign: "", row: "bg-sunken text-muted", signColour: "", mark: "" },
};

/** `path` picks the language to colour them in. */
export function DiffLines({
  lines,
  first = LINES_AT_ONCE,
  path,
  notes,
}: {
  lines: DiffLine[];
  first?: number | undefined;
  path?: string;
  notes?: FileNotes | undefined;
}): ReactNode {
  const [chosen, setLimit] = useState(first);
  // A note is never out of sight.
  const limit = notes?.count ? Math.max(chosen, lines.findLastIndex((line) => notes.under(line)) + 1) : chosen;
  const shown = useMemo(() => lines.slice(0, limit), [lines, limit]);
  const tokens = useHighlight(path, shown);
  const spans = useMemo(() => {
    const words = changedWords(shown);
    return shown.map((line) => spansOf(line.text, words.get(line), tokens?.get(line)));
  }, [shown, tokens]);
  const highest = shown.reduce((most, line) => Math.max(most, line.oldNumber ?? 0, line.newNumber ?? 0), 0);
  const digits = highest === 0 ? 0 : Math.max(2, String(highest).length);
  const hidden = lines.length - shown.length;
  const tabStop = shown.find(({ kind }) => kind !== "note");
  return (
    <div>
      <div data-lines className="font-mono text-xs leading-5">
        {shown.map((line, index) => (
          <Fragment key={index}>
            <Row
              line={line}
              digits={digits}
              spans={spans[index] ?? []}
              onPick={notes?.onPick}
              isTabStop={line === tabStop}
            />
            {notes?.under(line)}
          </Fragment>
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

interface RowProps extends Pick<FileNotes, "onPick"> {
  line: DiffLine;
  digits: number;
  spans: Span[];
  isTabStop: boolean;
}

function Row({ line, digits, spans, onPick, isTabStop }: RowProps): ReactNode {
  const { sign, row, signColour, mark } = LOOKS[line.kind];
  const number = (value: number | undefined): ReactNode => (
    <span className="shrink-0 text-right text-muted" style={{ width: `${digits + 1.5}ch` }}>
      {value}
    </span>
  );
  const gutter = (
    <>
      {digits > 0 && number(line.oldNumber)}
      {digits > 0 && number(line.newNumber)}
      <span className={clsx("w-6 shrink-0 text-center sm:w-7", signColour)}>{sign}</span>
    </>
  );
  return (
    <div className={clsx("group/line flex min-h-5 break-inside-avoid pr-3", row)}>
      {onPick && line.kind !== "note" ? (
        <button
          type="button"
          data-stop="line"
          tabIndex={isTabStop ? 0 : -1}
          aria-label={`Comment on ${line.kind === "removed" ? `removed line ${line.oldNumber}` : `line ${line.newNumber}`}`}
          onClick={() => onPick(line)}
          onKeyDown={moveByArrow}
          className="group/pick relative flex shrink-0 -outline-offset-2 select-none"
        >
          {gutter}
          <span className="absolute top-0.5 right-1 hidden rounded bg-accent-solid text-white group-hover/line:block group-focus-visible/pick:block sm:right-1.5">
            <Plus />
          </span>
        </button>
      ) : (
        <span className="flex shrink-0 select-none">{gutter}</span>
      )}
      <span className="min-w-0 whitespace-pre-wrap">
        {spans.map(({ text, changed, colour }, index) => (
          <span key={index} className={clsx(colour, changed && mark) || undefined}>
            {text}
          </span>
        ))}
        {line.text.endsWith("\r") && <span className="pl-1 text-[0.625rem] text-muted select-none">CR</span>}
      </span>
    </div>
  );
}

/** A file's lines are one stop for Tab, and the arrows move among them. */
function moveByArrow(event: KeyboardEvent<HTMLElement>): void {
  const step = event.key === "ArrowDown" ? 1 : event.key === "ArrowUp" ? -1 : 0;
  if (step === 0) return;
  const all = [
    ...(event.currentTarget.closest("[data-lines]")?.querySelectorAll<HTMLElement>("[data-stop=line]") ?? []),
  ];
  const next = all[all.indexOf(event.currentTarget) + step];
  if (next) event.preventDefault();
  next?.focus();
}
