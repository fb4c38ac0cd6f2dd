import type { ReactNode } from "react";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Key } from "@/components/ui/key";

const FIRST_KEYS = { j: "next", k: "previous", a: "approve", d: "deny", o: "open", s: "assign" };

const KEYS: [keys: string[], does: string][] = [
  [["j", "k"], "Go to the next or the previous item"],
  [["a"], "Approve, answer, accept or resume"],
  [["d"], "Deny, decline, reject or refuse"],
  [["e"], "Edit the arguments of a call"],
  [["v"], "Show or hide the diff of a receipt"],
  [["o", "Enter"], "Open the item's own page"],
  [["s"], "Assign it to a member"],
  [["m"], "Take it, or give it back"],
  [["Ctrl+Enter", "Esc"], "Send a form, or leave it"],
  [["Ctrl+K"], "Search pages, runs and actions"],
];

export function KeyLegend({ hint }: { hint: string | undefined }): ReactNode {
  const help = (
    <button type="button" data-inbox-help className="ml-auto shrink-0 rounded py-1 hover:text-ink">
      <Key>?</Key> all keys
    </button>
  );
  return (
    <div className="sticky bottom-0 z-10 mt-4 flex min-h-10 items-center gap-x-4 border-t bg-page text-xs text-muted max-sm:hidden">
      <output className="font-medium text-warn empty:-mr-4">{hint}</output>
      <ul aria-label="Keys" className={hint ? "sr-only" : "flex flex-wrap gap-x-4"}>
        {Object.entries(FIRST_KEYS).map(([key, does]) => (
          <li key={key}>
            <Key>{key}</Key> {does}
          </li>
        ))}
      </ul>
      <Dialog trigger={help} title="Keys" lead="A key acts on the open item, wherever the list has moved it.">
        <dl className="mb-4 grid grid-cols-[auto_minmax(0,1fr)] items-baseline gap-x-4 gap-y-2 text-sm">
          {KEYS.map(([keys, does]) => (
            <div key={does} className="contents">
              <dt className="flex gap-1">
                {keys.map((key) => (
                  <Key key={key}>{key}</Key>
                ))}
              </dt>
              <dd>{does}</dd>
            </div>
          ))}
        </dl>
        <DialogActions close="Close">{null}</DialogActions>
      </Dialog>
    </div>
  );
}
