import { useId, type ComponentProps, type ReactNode } from "react";

// Phones zoom in on a field whose text is under 16 px.
export const CONTROL =
  "w-full rounded-md border border-line-strong bg-panel px-2.5 text-[16px] placeholder:text-muted sm:text-base";

const MAX_REASON_CHARACTERS = 4000;

export function Field({
  label,
  hint,
  ...props
}: ComponentProps<"input"> & { label: string; hint?: string }): ReactNode {
  const id = useId();
  return (
    <div className="grid gap-1.5">
      <label htmlFor={id} className="text-sm font-medium">
        {label}
      </label>
      <input id={id} aria-describedby={hint && `${id}-hint`} className={`${CONTROL} h-10 sm:h-9`} {...props} />
      {hint && (
        <p id={`${id}-hint`} className="text-xs text-muted">
          {hint}
        </p>
      )}
    </div>
  );
}

/** It appears when a person has chosen to give a reason, so it takes the focus. Ctrl+Enter sends its form. */
export function ReasonField({ label, ...props }: ComponentProps<"textarea"> & { label: string }): ReactNode {
  const id = useId();
  return (
    <div className="grid gap-1.5">
      <label htmlFor={id} className="text-sm font-medium">
        {label}
      </label>
      <textarea
        id={id}
        ref={takeFocus}
        required
        rows={3}
        maxLength={MAX_REASON_CHARACTERS}
        className={`${CONTROL} py-2`}
        onKeyDown={(event) => {
          if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.form?.requestSubmit();
        }}
        {...props}
      />
    </div>
  );
}

/** A ref for an element that takes the place of the control which had the focus. */
export function takeFocus(element: HTMLElement | null): void {
  element?.focus();
}
