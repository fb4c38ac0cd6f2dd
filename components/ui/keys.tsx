import { Keyboard } from "lucide-react";
import { useEffect, useEffectEvent, useState, type ReactNode } from "react";
import { Button } from "./button";
import { Dialog, DialogActions } from "./dialog";
import { Key } from "./key";

const TAKES_KEYS = "input, textarea, select, [contenteditable], [role=dialog], [role=alertdialog], [role=menu]";

/** Single keys for the whole page, by `KeyboardEvent.key`. They rest while a field, a dialog or a menu has the focus. */
export function useKeys(actions: Record<string, (() => void) | undefined>): void {
  const onKey = useEffectEvent((event: KeyboardEvent): void => {
    // Some layouts type brackets with AltGr, which Windows reports as Ctrl and Alt.
    const isChord = event.metaKey || ((event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph"));
    const target = event.target instanceof Element ? event.target : document.body;
    if (isChord || event.defaultPrevented || target.closest(TAKES_KEYS)) return;
    if (event.key === "Enter" && target.closest("a, button")) return;
    const action = actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKey(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}

/** A button, and the key `?`, that list a page's keys. Each line has its keys with spaces between them. */
export function KeyHelp({ keys }: { keys: Record<string, string> }): ReactNode {
  const [open, setOpen] = useState(false);
  useKeys({ "?": () => setOpen(true) });
  return (
    <Dialog
      open={open}
      onOpenChange={setOpen}
      trigger={
        <Button variant="quiet" aria-label="Keys" title="Keys (?)" icon={<Keyboard />} className="max-sm:hidden" />
      }
      title="Keys"
      lead="They work anywhere on this page, outside a field."
    >
      <dl className="mb-4 grid grid-cols-[auto_1fr] gap-x-4 gap-y-1.5 text-sm">
        {Object.entries(keys).map(([names, does]) => (
          <div key={names} className="contents">
            <dt className="flex items-start gap-1">
              {names.split(" ").map((name) => (
                <Key key={name}>{name}</Key>
              ))}
            </dt>
            <dd>{does}</dd>
          </div>
        ))}
      </dl>
      <DialogActions close="Close">{null}</DialogActions>
    </Dialog>
  );
}
