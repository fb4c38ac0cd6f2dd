import { useMutation } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Field } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { useRefreshProjects } from "./use-refresh-projects";

export function NewProject(): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <Dialog
      open={open}
      onOpenChange={setOpen}
      trigger={
        <Button variant="primary" icon={<Plus />}>
          New project
        </Button>
      }
      title="New project"
      lead="It has its own policy, secrets, tools and limits."
    >
      <NameForm onCreated={() => setOpen(false)} />
    </Dialog>
  );
}

function NameForm({ onCreated }: { onCreated(): void }): ReactNode {
  const [name, setName] = useState("");
  const refresh = useRefreshProjects();
  const create = useMutation(useTRPC().projects.create.mutationOptions({ onSuccess: () => refresh().then(onCreated) }));
  return (
    <form
      className="grid gap-4"
      onSubmit={(event) => {
        event.preventDefault();
        if (!create.isPending) create.mutate({ name });
      }}
    >
      <Field label="Name" required autoComplete="off" value={name} onChange={(event) => setName(event.target.value)} />
      {create.error && <Notice tone="bad">{explain(create.error)}</Notice>}
      <DialogActions>
        <Button type="submit" variant="primary" busy={create.isPending}>
          Create
        </Button>
      </DialogActions>
    </form>
  );
}
