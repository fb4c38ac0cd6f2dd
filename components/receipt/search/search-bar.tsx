import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { Search } from "lucide-react";
import Link from "next/link";
import { useEffect, useRef, type ComponentProps, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { Choice, filterLook } from "@/components/ui/choice";
import { CONTROL } from "@/components/ui/field";
import { useKeys } from "@/components/ui/keys";
import { setQuery } from "@/components/ui/query";
import { VERDICT } from "@/components/ui/statuses";
import { oneLine } from "@/server/base/visible";
import { REVIEW_CHOICES, type ReceiptFilters } from "./filters";

const TYPING_MS = 250;

export function SearchBar({
  filters,
  projects,
}: {
  filters: ReceiptFilters;
  projects: Map<string, string>;
}): ReactNode {
  const { text, project, verdict, review, agent, path, from, to } = filters;
  const agents = useQuery(useTRPC().receipts.agents.queryOptions()).data?.agents ?? [];
  useKeys({ "/": () => document.querySelector<HTMLElement>("search [name=q]")?.focus() });
  const choice = (name: string, label: string, value: string | undefined, options: Options): ReactNode => (
    <Choice
      label={label}
      any={`Any ${name}`}
      value={value}
      // What the address asks for is shown, also when the list does not have it.
      options={value && !Object.hasOwn(options, value) ? { ...options, [value]: { label: oneLine(value) } } : options}
      onChange={(chosen) => setQuery({ [name]: chosen })}
    />
  );
  return (
    <search className="mb-3 grid grid-cols-1 gap-2">
      <div className="grid grid-cols-1 gap-2 sm:grid-cols-[2fr_1fr]">
        <span className="relative flex items-center">
          <Search className="pointer-events-none absolute left-2.5 text-muted" />
          <QueryInput
            name="q"
            type="search"
            value={text}
            maxLength={200}
            aria-label="Text"
            placeholder="Objective, risk, decision, check, person…"
            className={`${CONTROL} h-10 pl-8 sm:h-9`}
          />
        </span>
        <QueryInput
          name="path"
          value={path}
          aria-label="Changed path"
          placeholder="Changed file, folder or *.sql"
          autoCapitalize="none"
          spellCheck={false}
          className={`${CONTROL} h-10 sm:h-9`}
        />
      </div>
      <div className="grid grid-cols-2 items-center gap-2 sm:flex sm:flex-wrap sm:*:max-w-48">
        {choice("project", "Project", project, optionsOf([...projects]))}
        {choice("verdict", "Verdict", verdict, VERDICT)}
        {choice("review", "Review", review, REVIEW_CHOICES)}
        {choice("agent", "Agent", agent, optionsOf(agents.map((name) => [name, name])))}
        <Day name="from" label="From" value={from} />
        <Day name="to" label="To" value={to} />
        {Object.values(filters).some(Boolean) && (
          <Link href="/receipts" className="px-1 py-1.5 text-sm text-muted hover:text-ink">
            Clear
          </Link>
        )}
      </div>
    </search>
  );
}

type Options = Record<string, { label: string }>;

function optionsOf(pairs: [value: string, label: string][]): Options {
  return Object.fromEntries(pairs.map(([value, label]) => [value, { label: oneLine(label) }]));
}

function Day({ name, label, value }: { name: string; label: string; value: string | undefined }): ReactNode {
  return (
    <label className={clsx("flex min-w-0 items-center gap-1.5", filterLook(value))}>
      <span className="shrink-0 text-muted">{label}</span>
      <QueryInput name={name} type="date" max="9999-12-31" value={value} className="min-w-0 grow" />
    </label>
  );
}

/** A field that puts its text in the address once the typing pauses, and follows the address when that moves. */
function QueryInput({
  name,
  value = "",
  ...props
}: ComponentProps<"input"> & { name: string; value?: string }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  const sent = useRef<string>(undefined);
  useEffect(() => {
    // Its own text comes back a moment later, when more may have been typed.
    if (input.current && value !== sent.current) input.current.value = value;
    sent.current = undefined;
  }, [value]);
  useEffect(() => () => clearTimeout(timer.current), []);
  const send = (): void => {
    clearTimeout(timer.current);
    const typed = input.current?.value.trim() ?? "";
    if (typed === value) return;
    sent.current = typed;
    setQuery({ [name]: typed }, value === "" ? "push" : "replace");
  };
  return (
    <input
      ref={input}
      name={name}
      defaultValue={value}
      autoComplete="off"
      onChange={() => {
        clearTimeout(timer.current);
        timer.current = setTimeout(send, TYPING_MS);
      }}
      onKeyDown={({ key }) => key === "Enter" && send()}
      {...props}
    />
  );
}
