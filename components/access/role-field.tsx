import type { ReactNode } from "react";
import { SelectField } from "@/components/ui/select-field";
import { holds, roleIn, ROLE_WORDS, ROLES, type Role } from "@/server/base/roles";

export function RoleField({
  value,
  atMost = "owner",
  onChange,
}: {
  value: Role;
  atMost?: Role;
  onChange(role: Role): void;
}): ReactNode {
  return (
    <SelectField
      label="Role"
      hint={ROLE_WORDS[value]}
      value={value}
      onChange={({ target }) => onChange(roleIn({ role: target.value }))}
    >
      {ROLES.filter((role) => holds(atMost, role)).map((role) => (
        <option key={role}>{role}</option>
      ))}
    </SelectField>
  );
}
