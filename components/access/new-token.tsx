import { useQuery, useQueryClient } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { SelectField } from "@/components/ui/select-field";
import { ShownOnce } from "@/components/ui/shown-once";
import { Code } from "@/components/ui/text";
import { weakerOf, type Role } from "@/server/base/roles";
import { FormDialog } from "@/components/ui/form-dialog";
import { RoleField } from "./role-field";
import { useCaller } from "./use-can";

const LIFETIMES = { "1d": "In a day", "7d": "In 7 days", "30d": "In 30 days", "90d": "In 90 days", "1y": "In a year" };

export function NewToken(): ReactNode {
  const [trpc, client, cache] = [useTRPC(), useTRPCClient(), useQueryClient()];
  const own = useCaller()?.role ?? "viewer";
  const [chosen, setChosen] = useState<Role>("author");
  const role = weakerOf(chosen, own);
  const projects = useQuery(trpc.projects.list.queryOptions()).data?.items ?? [];
  const send = (form: FormData): Promise<{ token: string }> =>
    client.tokens.create
      .mutate({
        name: String(form.get("name")),
        role,
        project: String(form.get("project")) || undefined,
        expiresIn: String(form.get("expiresIn")),
        readOnly: form.has("readOnly"),
      })
      .finally(() => void cache.invalidateQueries(trpc.tokens.pathFilter()));
  return (
    <FormDialog
      trigger={
        <Button variant="primary" icon={<Plus />}>
          New token
        </Button>
      }
      title="New token"
      lead="It counts as you, and never does more than you may."
      action="Create"
      send={send}
      show={({ token }) => (
        <ShownOnce label="Token" value={token}>
          It is shown only now. Give it to the command line as <Code text="BELAY_TOKEN" />, or to the API as a bearer
          token.
        </ShownOnce>
      )}
    >
      <Field label="Name" name="name" placeholder="ci" autoComplete="off" maxLength={100} required />
      <RoleField value={role} atMost={own} onChange={setChosen} />
      <div className="grid grid-cols-2 gap-3">
        <SelectField label="Project" name="project">
          <option value="">All projects</option>
          {projects.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </SelectField>
        <SelectField label="Expires" name="expiresIn" defaultValue="90d">
          {Object.entries({ ...LIFETIMES, never: "Never" }).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </SelectField>
      </div>
      <label className="flex items-center gap-2 text-sm">
        <input type="checkbox" name="readOnly" className="size-4 accent-accent-solid" /> Read-only: it changes nothing
      </label>
    </FormDialog>
  );
}
