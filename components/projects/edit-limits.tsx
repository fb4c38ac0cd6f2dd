import { useMutation } from "@tanstack/react-query";
import { SlidersHorizontal } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useTRPCClient } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { DialogForm } from "@/components/ui/dialog-form";
import { Field } from "@/components/ui/field";
import type { ProjectView } from "@/server/api/routers/projects";
import { readLimits } from "@/server/contract/project-limits";
import { useRefreshProjects } from "./use-refresh-projects";

export function EditLimits({ project }: { project: ProjectView }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <Dialog
      open={open}
      onOpenChange={setOpen}
      trigger={<Button icon={<SlidersHorizontal />}>Limits…</Button>}
      title={`Limits of ${project.name}`}
      lead="Leave a field empty for no limit. A run that meets a limit waits, and goes on when there is room."
    >
      <LimitsForm project={project} onSaved={() => setOpen(false)} />
    </Dialog>
  );
}

function LimitsForm({ project, onSaved }: { project: ProjectView; onSaved(): void }): ReactNode {
  const api = useTRPCClient();
  const refresh = useRefreshProjects();
  const save = useMutation({
    async mutationFn(form: FormData) {
      const text = (name: string): string => String(form.get(name)).trim() || "none";
      const limits = readLimits({ daily: text("daily"), monthly: text("monthly"), concurrency: text("concurrency") });
      await api.projects.setLimits.mutate({ project: project.id, ...limits });
      await refresh();
    },
    onSuccess: onSaved,
  });
  return (
    <DialogForm action="Save" sending={save} onSubmit={(form) => save.mutate(form)}>
      <Field label="Daily cap (USD)" name="daily" inputMode="decimal" defaultValue={project.dailyUsd ?? ""} />
      <Field label="Monthly cap (USD)" name="monthly" inputMode="decimal" defaultValue={project.monthlyUsd ?? ""} />
      <Field label="Runs at once" name="concurrency" inputMode="numeric" defaultValue={project.concurrency ?? ""} />
    </DialogForm>
  );
}
