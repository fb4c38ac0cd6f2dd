import { Search } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import { Key } from "@/components/ui/key";
import { Palette } from "./palette";

export function PaletteButton({ onSignOut }: { onSignOut(): void }): ReactNode {
  const [isOpen, setIsOpen] = useState(false);
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      // An editor may have a use of its own for the key.
      if (event.key !== "k" || !(event.ctrlKey || event.metaKey) || event.defaultPrevented) return;
      event.preventDefault();
      setIsOpen((wasOpen) => !wasOpen);
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  return (
    <>
      <button
        type="button"
        aria-keyshortcuts="Control+K Meta+K"
        onClick={() => setIsOpen(true)}
        className="flex h-10 shrink-0 items-center gap-2 rounded-md px-2.5 text-sm text-muted hover:bg-wash hover:text-ink lg:h-8 lg:border lg:bg-panel"
      >
        <Search /> <span className="max-lg:sr-only">Go to…</span>
        <span aria-hidden className="ml-auto max-lg:hidden">
          <Key>Ctrl K</Key>
        </span>
      </button>
      {isOpen && <Palette onSignOut={onSignOut} onClose={() => setIsOpen(false)} />}
    </>
  );
}
