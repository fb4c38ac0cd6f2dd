import { useMutation, useQuery } from "@tanstack/react-query";
import { GitFork } from "lucide-react";
import dynamic from "next/dynamic";
import { useRouter } from "next/navigation";
import { createContext, use, useState, type Context, type ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { DialogForm } from "@/components/ui/dialog-form";
import { Field } from "@/components/ui/field";
import { Loaded, Loading } from "@/components/ui/states";
import type { JournalEvent } from "@/server/run/events";

const YamlEditor = dynamic(() => import("@/components/contract/yaml-editor").then((module) => module.YamlEditor), {
  loading: () => <Loading what="the contract" rows={2} />,
});

/** The id of the run whose trace this is, when it can be forked. */
export const Forkable: Context<string | undefined> = createContext<string | undefined>(undefined);

/** For a step of the trace. Nothing unless the step left a checkpoint or evidence. */
export function ForkFromHere({ events }: { events: JournalEvent[] }): ReactNode {
  const runId = use(Forkable);
  const can = useCan("author");
  const at = events.findLast(({ type }) => type === "workspace.changed" || type === "verification.finished")?.seq;
  if (!can || runId === undefined || at === undefined) return null;
  return <ForkDialog runId={runId} at={at} trigger={<Button icon={<GitFork />}>Fork from here</Button>} />;
}

export function ForkDialog({ runId, at, trigger }: { runId: string; at?: number; trigger: ReactNode }): ReactNode {
  return (
    <Dialog
      wide
      trigger={trigger}
      title={`Fork from ${at === undefined ? "the last checkpoint" : `event ${at}`}`}
      lead="A new run starts from these files and notes, with its own budget and approvals. It never repeats this run's effects."
    >
      <ForkForm runId={runId} at={at} />
    </Dialog>
  );
}

function ForkForm({ runId, at }: { runId: string; at: number | undefined }): ReactNode {
  const { runs } = useTRPC();
  const router = useRouter();
  const [model, setModel] = useState("");
  const [harness, setHarness] = useState("");
  const [contract, setContract] = useState<string>();
  const original = useQuery(runs.contract.queryOptions({ runId }, { staleTime: Infinity }));
  const fork = useMutation(runs.fork.mutationOptions({ onSuccess: (made) => router.push(`/runs/${made.runId}`) }));
  const isBusy = fork.isPending || fork.isSuccess;
  const submit = (): void => {
    if (!isBusy)
      fork.mutate({ runId, at, contract, model: model.trim() || undefined, harness: harness.trim() || undefined });
  };
  return (
    <DialogForm
      action="Start the fork"
      icon={<GitFork />}
      sending={{ isPending: isBusy, error: fork.error }}
      onSubmit={submit}
    >
      <Field
        label="Model (optional)"
        hint="As provider/name. Leave it empty to keep the model."
        autoComplete="off"
        value={model}
        onChange={(event) => setModel(event.target.value)}
      />
      <Field
        label="Harness version (optional)"
        hint="A number, current or built-in. Leave it empty to keep the version."
        autoComplete="off"
        value={harness}
        onChange={(event) => setHarness(event.target.value)}
      />
      <Loaded query={original} what="the contract" rows={2}>
        {({ text }) => (
          <div className="panel max-h-72 overflow-y-auto">
            <YamlEditor initialText={text} onChange={setContract} onSubmit={submit} />
          </div>
        )}
      </Loaded>
    </DialogForm>
  );
}
