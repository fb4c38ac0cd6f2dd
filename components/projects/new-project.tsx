import { useMutation } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { DialogForm } from "@/components/ui/dialog-form";
import { Field } from "@/components/ui/field";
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
    <DialogForm action="Create" sending={create} onSubmit={() => create.mutate({ name })}>
      <Field label="Name" required autoComplete="off" value={name} onChange={(event) => setName(event.target.value)} />
    </DialogForm>
  );
}
