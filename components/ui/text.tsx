import { clsx } from "clsx";
import { useMemo, useState, type ReactNode } from "react";
import { visible } from "@/server/base/visible";
import { firstOf, stretchesOf } from "./ansi";
import { Coloured } from "./coloured";

const FIRST_LINES = 24;
const FIRST_CHARACTERS = 3000;
const CODE_BLOCK = "px-3 py-2 font-mono text-xs leading-5 whitespace-pre-wrap";

/** Words that an agent or a person wrote. They are never read as HTML or Markdown. */
export function Prose({ text, className }: { text: string; className?: string }): ReactNode {
  return <p className={clsx("overflow-clip whitespace-pre-wrap", className)}>{visible(text).trim()}</p>;
}

/** A name or path on one line, in which a line break is spelled out too. */
export function Code({ text, className }: { text: string; className?: string }): ReactNode {
  return (
    <code className={clsx("text-xs whitespace-pre-wrap", className)}>
      {visible(text.replaceAll("\r", "\\r").replaceAll("\n", "\\n").replaceAll("\t", "\\t"))}
    </code>
  );
}

export function Hash({ value }: { value: string }): ReactNode {
  return (
    <code title={value} className="text-xs">
      {value.slice(0, 12)}
    </code>
  );
}

/** Always whole, and wrapped, so that no part of it lies out of sight. */
export function Command({ text }: { text: string }): ReactNode {
  return (
    <pre className={clsx(CODE_BLOCK, "flex gap-2 bg-sunken")}>
      <span aria-hidden className="shrink-0 text-muted select-none">
        $
      </span>
      <code className="min-w-0">{visible(text)}</code>
    </pre>
  );
}

export function Verbatim({ text }: { text: string }): ReactNode {
  return <pre className={clsx(CODE_BLOCK, "bg-sunken")}>{visible(text)}</pre>;
}

export function Json({ value }: { value: unknown }): ReactNode {
  return <Verbatim text={JSON.stringify(value, null, 2) ?? "null"} />;
}

export function Output({ text }: { text: string }): ReactNode {
  const [whole, setWhole] = useState(false);
  const stretches = useMemo(() => stretchesOf(text), [text]);
  const plain = stretches.map((stretch) => stretch.text).join("");
  const lines = plain.split("\n");
  const head = lines
    .slice(0, FIRST_LINES)
    .join("\n")
    .slice(0, FIRST_CHARACTERS)
    .replace(/\p{Cs}$/u, "");
  if (plain === "") return <p className="px-3 py-2 text-sm text-muted">No output.</p>;
  return (
    <div>
      <pre className={clsx(CODE_BLOCK, "text-muted")}>
        <Coloured stretches={whole ? stretches : firstOf(stretches, head.length)} />
      </pre>
      {head.length < plain.length && (
        <ShowMore onClick={() => setWhole(!whole)}>
          {whole ? "Show less" : `Show all ${lines.length > FIRST_LINES ? `${lines.length} lines` : "of the output"}`}
        </ShowMore>
      )}
    </div>
  );
}

export function ShowMore({ onClick, children }: { onClick(): void; children: ReactNode }): ReactNode {
  return (
    <button
      type="button"
      onClick={onClick}
      className="block w-full border-t px-3 py-2 text-left text-xs font-medium text-accent -outline-offset-2 hover:bg-wash/60"
    >
      {children}
    </button>
  );
}
