import type { ReactNode } from "react";
import { Field } from "@/components/ui/field";

/** With `email`, the address is given and cannot be changed. */
export function NewAccountFields({ email }: { email?: string }): ReactNode {
  return (
    <>
      <Field
        label="Name"
        name="name"
        autoComplete="name"
        maxLength={100}
        hint="Shown on what you approve and accept."
        required
      />
      <Field
        label="E-mail"
        name="email"
        type="email"
        autoComplete="username"
        defaultValue={email}
        readOnly={email !== undefined}
        required
      />
      <Field
        label="Password"
        name="password"
        type="password"
        autoComplete="new-password"
        minLength={8}
        hint="At least 8 characters."
        required
      />
    </>
  );
}
