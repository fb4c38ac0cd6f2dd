import { useId, type ComponentProps, type ReactNode } from "react";
import { CONTROL } from "./field";

export function SelectField({
  label,
  hint,
  ...props
}: ComponentProps<"select"> & { label: string; hint?: string }): ReactNode {
  const id = useId();
  return (
    <div className="grid content-start gap-1.5">
      <label htmlFor={id} className="text-sm font-medium">
        {label}
      </label>
      <select id={id} aria-describedby={hint && `${id}-hint`} className={`${CONTROL} h-10 sm:h-9`} {...props} />
      {hint && (
        <p id={`${id}-hint`} className="text-xs text-muted">
          {hint}
        </p>
      )}
    </div>
  );
}
