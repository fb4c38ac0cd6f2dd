import type { ComponentProps, ReactNode } from "react";
import { CONTROL, Labelled } from "./field";

export function SelectField({
  label,
  hint,
  ...props
}: ComponentProps<"select"> & { label: string; hint?: string }): ReactNode {
  return (
    <Labelled label={label} hint={hint} className="content-start">
      {(ties) => <select {...ties} className={`${CONTROL} h-10 sm:h-9`} {...props} />}
    </Labelled>
  );
}
