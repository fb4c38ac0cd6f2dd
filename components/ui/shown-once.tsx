import { Check, Copy } from "lucide-react";
import { useRef, useState, type ReactNode } from "react";
import { Button } from "./button";
import { CONTROL } from "./field";

/** A secret that was just made, ready to be copied. */
export function ShownOnce({
  label,
  value,
  children,
}: {
  label: string;
  value: string;
  children: ReactNode;
}): ReactNode {
  const field = useRef<HTMLInputElement>(null);
  const [isCopied, setIsCopied] = useState(false);
  const copy = async (): Promise<void> => {
    field.current?.select();
    // Over plain HTTP a browser has no clipboard, and the selection has to do.
    await navigator.clipboard?.writeText(value).then(
      () => setIsCopied(true),
      () => setIsCopied(false),
    );
  };
  return (
    <div className="grid grid-cols-1 gap-1.5">
      <div className="flex gap-2">
        <input
          ref={field}
          // oxlint-disable-next-line jsx-a11y/no-autofocus -- It takes the place of the button that had the focus.
          autoFocus
          readOnly
          aria-label={label}
          value={value}
          onFocus={({ target }) => target.select()}
          className={`${CONTROL} h-10 min-w-0 font-mono sm:h-8 sm:text-xs`}
        />
        <Button icon={isCopied ? <Check /> : <Copy />} onClick={copy}>
          {isCopied ? "Copied" : "Copy"}
        </Button>
      </div>
      <p className="text-sm text-muted">{children}</p>
    </div>
  );
}
