import { clsx } from "clsx";
import { useId, type ComponentProps, type ReactNode } from "react";

// Phones zoom in on a field whose text is under 16 px.
export const CONTROL =
  "w-full rounded-md border border-line-strong bg-panel px-2.5 text-[16px] placeholder:text-muted sm:text-base";

const MAX_REASON_CHARACTERS = 4000;

interface Words {
  label: string;
  hint?: string;
}

/** Puts a label above a control and a hint below it. `children` gets the attributes that tie the control to both. */
export function Labelled({
  label,
  hint,
  className,
  children,
}: Words & {
  className?: string;
  children(ties: { id: string; "aria-describedby": string | undefined }): ReactNode;
}): ReactNode {
  const id = useId();
  return (
    <div className={clsx("grid gap-1.5", className)}>
      <label htmlFor={id} className="text-sm font-medium">
        {label}
      </label>
      {children({ id, "aria-describedby": hint && `${id}-hint` })}
      {hint && (
        <p id={`${id}-hint`} className="text-xs text-muted">
          {hint}
        </p>
      )}
    </div>
  );
}

export function Field({ label, hint, ...props }: ComponentProps<"input"> & Words): ReactNode {
  return (
    <Labelled label={label} hint={hint}>
      {(ties) => <input {...ties} className={`${CONTROL} h-10 sm:h-9`} {...props} />}
    </Labelled>
  );
}

export function TextArea({ label, hint, ...props }: ComponentProps<"textarea"> & Words): ReactNode {
  return (
    <Labelled label={label} hint={hint}>
      {(ties) => <textarea {...ties} className={`${CONTROL} py-2 disabled:opacity-50`} {...props} />}
    </Labelled>
  );
}

/** It appears when a person has chosen to give a reason, so it takes the focus. Ctrl+Enter sends its form. */
export function ReasonField(props: ComponentProps<typeof TextArea>): ReactNode {
  return (
    <TextArea
      ref={takeFocus}
      required
      rows={3}
      maxLength={MAX_REASON_CHARACTERS}
      onKeyDown={(event) => {
        if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.form?.requestSubmit();
      }}
      {...props}
    />
  );
}

/** A ref for an element that takes the place of the control which had the focus. */
export function takeFocus(element: HTMLElement | null): void {
  element?.focus();
}
