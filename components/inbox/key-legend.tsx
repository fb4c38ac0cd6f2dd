import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { Key } from "@/components/ui/key";
import { KeyHelp } from "@/components/ui/keys";

const FIRST_KEYS = { j: "next", k: "previous", a: "approve", d: "deny", o: "open", s: "assign", "?": "all keys" };

const KEYS = {
  "j k": "Go to the next or the previous item",
  a: "Approve, answer, accept or resume",
  d: "Deny, decline, reject or refuse",
  e: "Edit the arguments of a call",
  v: "Show or hide the diff of a receipt",
  "o Enter": "Open the item's own page",
  s: "Assign it to a member",
  m: "Take it, or give it back",
  "Ctrl+Enter Esc": "Send a form, or leave it",
  "Ctrl+K": "Search pages, runs and actions",
};

const FOR_REVIEWERS = new Set(["a", "d", "e", "s", "m", "Ctrl+Enter Esc"]);

export function KeyLegend({ hint }: { hint: string | undefined }): ReactNode {
  const canDecide = useCan("reviewer");
  const usable = (keys: Record<string, string>): [string, string][] =>
    Object.entries(keys).filter(([key]) => canDecide || !FOR_REVIEWERS.has(key));
  return (
    <div className="sticky bottom-0 z-10 mt-4 flex min-h-10 items-center border-t bg-page text-xs text-muted max-sm:hidden">
      <output className="font-medium text-warn">{hint}</output>
      <ul aria-label="Keys" className={hint ? "sr-only" : "flex flex-wrap gap-x-4"}>
        {usable(FIRST_KEYS).map(([key, does]) => (
          <li key={key}>
            <Key>{key}</Key> {does}
          </li>
        ))}
      </ul>
      <span className="ml-auto">
        <KeyHelp keys={Object.fromEntries(usable(KEYS))} />
      </span>
    </div>
  );
}
