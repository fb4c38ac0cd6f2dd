import { clsx } from "clsx";
import { Search } from "lucide-react";
import { useEffect, useRef, useState, type ReactNode } from "react";
import { Choice } from "@/components/ui/choice";
import { KeyHelp, useKeys } from "@/components/ui/keys";
import { setQuery } from "@/components/ui/query";
import { SHOWS, type TraceFilters } from "./filters";
import { MAX_QUERY_CHARACTERS } from "./search";
import { TRACE_KEYS } from "./use-trace-keys";

const TYPING_MS = 150;

export function clearFilters(): void {
  setQuery({ q: undefined, show: undefined, attempt: undefined });
}

/** It stays in sight at the top of the window. `tally` says how much of the trace is shown. */
export function TraceToolbar({
  filters: { q, show, attempt },
  attempts,
  tally,
  isLoading,
  said,
}: {
  filters: TraceFilters;
  attempts: number;
  tally: string;
  isLoading: boolean;
  /** What a key has just done. */
  said: string | undefined;
}): ReactNode {
  const isFiltered = Boolean(q || show || attempt);
  const numbers = Array.from({ length: attempts }, (_, index) => index + 1);
  return (
    <search className="sticky top-13 z-10 -mx-2 flex flex-wrap items-center gap-x-2 gap-y-1 border-b bg-page p-2 lg:top-0">
      <SearchField q={q} />
      <Choice
        label="Show"
        className="max-sm:w-28"
        any="All steps"
        value={show}
        options={SHOWS}
        onChange={(value) => setQuery({ show: value })}
      />
      {(attempts > 1 || attempt !== undefined) && (
        <Choice
          label="Attempt"
          className="max-sm:w-30"
          any="Any attempt"
          value={attempt?.toString()}
          options={Object.fromEntries([...numbers, attempt ?? 1].map((each) => [each, { label: `Attempt ${each}` }]))}
          onChange={(value) => setQuery({ attempt: value })}
        />
      )}
      <p
        className={clsx(
          "ml-auto flex items-center gap-2 text-xs text-muted tabular-nums max-sm:w-full max-sm:justify-between",
          !isFiltered && !isLoading && "max-sm:hidden",
        )}
      >
        <output className="font-medium text-ink max-sm:sr-only">{said}</output>
        {/* A count that grows with a live run would be read out without end. */}
        <span aria-live={isFiltered ? "polite" : "off"}>{tally}</span>
        {isFiltered && (
          <button type="button" onClick={clearFilters} className="px-1 py-1 font-medium text-accent hover:underline">
            Clear
          </button>
        )}
      </p>
      <KeyHelp keys={TRACE_KEYS} />
    </search>
  );
}

function SearchField({ q }: { q: string }): ReactNode {
  const field = useRef<HTMLInputElement>(null);
  const typing = useRef<ReturnType<typeof setTimeout>>(undefined);
  /** Undefined while the field shows what the address holds. */
  const [typed, setTyped] = useState<string>();
  useKeys({ "/": () => field.current?.select() });
  useEffect(() => () => clearTimeout(typing.current), []);

  const search = (text: string): void => {
    clearTimeout(typing.current);
    // Going back leaves the search, not each letter of it.
    setQuery({ q: text.trim() }, q === "" ? "push" : "replace");
  };
  return (
    <span className="relative flex min-w-20 flex-1 items-center sm:max-w-72">
      <Search className="pointer-events-none absolute left-2.5 size-3.5 text-muted" />
      <input
        ref={field}
        type="search"
        aria-label="Search the trace"
        placeholder="Search"
        enterKeyHint="search"
        maxLength={MAX_QUERY_CHARACTERS}
        value={typed ?? q}
        onChange={({ target: { value } }) => {
          setTyped(value);
          clearTimeout(typing.current);
          typing.current = setTimeout(() => search(value), TYPING_MS);
        }}
        onBlur={({ target: { value } }) => {
          search(value);
          setTyped(undefined);
        }}
        onKeyDown={({ key, currentTarget, nativeEvent }) => {
          if (nativeEvent.isComposing || (key !== "Enter" && key !== "Escape")) return;
          nativeEvent.preventDefault();
          currentTarget.blur();
        }}
        className="h-9 w-full rounded-md border border-line-strong bg-panel pr-2 pl-8 text-[16px] placeholder:text-muted sm:h-8 sm:text-sm"
      />
    </span>
  );
}
