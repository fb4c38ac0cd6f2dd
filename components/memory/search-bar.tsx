import { Search } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { MAX_QUERY_CHARACTERS } from "@/server/run/memory";
import { KINDS, type TabName } from "./tabs";

const CONTROL = "h-10 min-w-0 rounded-md border border-line-strong bg-panel px-2.5 text-[16px] sm:h-8 sm:text-sm";

function go(name: string, value: string): void {
  const url = new URL(location.href);
  if (value === "") url.searchParams.delete(name);
  else url.searchParams.set(name, value);
  history.pushState(null, "", url);
}

/** A search waits for Enter, since each one may be a paid request to an embedder. */
export function SearchBar({ tab, query, only }: { tab: TabName; query: string; only: string | undefined }): ReactNode {
  const [typed, setTyped] = useState(query);
  const filters = { ...KINDS, ...(tab === "active" && { pinned: "Pinned", stale: "Stale" }) };
  return (
    <form
      className="mb-3 flex flex-wrap gap-2"
      onSubmit={(event) => {
        event.preventDefault();
        go("q", typed.trim());
      }}
    >
      <input
        type="search"
        aria-label="Search"
        placeholder={tab === "active" ? "Ask as an agent would" : "Text that it contains"}
        maxLength={MAX_QUERY_CHARACTERS}
        value={typed}
        onChange={({ target: { value } }) => (value === "" && query !== "" ? go("q", "") : setTyped(value))}
        className={`${CONTROL} w-60 grow placeholder:text-muted`}
      />
      <Button type="submit" icon={<Search />}>
        <span className="max-sm:sr-only">Search</span>
      </Button>
      {only !== undefined && (
        <select aria-label="Show" value={only} onChange={(event) => go("only", event.target.value)} className={CONTROL}>
          <option value="">All</option>
          {Object.entries(filters).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      )}
    </form>
  );
}
