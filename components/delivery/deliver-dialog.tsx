import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Send } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { DialogForm } from "@/components/ui/dialog-form";
import { Field } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { SelectField } from "@/components/ui/select-field";
import { Loaded } from "@/components/ui/states";
import type { Deliver } from "@/server/contract/deliver";
import type { Receipt } from "@/server/receipt/receipt";

interface Connection {
  name: string;
  repository: string;
  defaultBranch: string;
  merge: boolean;
}

export function DeliverDialog({ receipt }: { receipt: Receipt }): ReactNode {
  const { runId, changed, parent, attested, review } = receipt;
  const [open, setOpen] = useState(false);
  const choices = useQuery(useTRPC().delivery.choices.queryOptions({ runId }, { enabled: open }));
  const hasResult =
    changed.length > 0 && !parent && !attested?.forDelivery && (!review || review.decision === "accepted");
  if (!useCan("reviewer") || !hasResult) return null;
  return (
    <Dialog
      open={open}
      onOpenChange={setOpen}
      trigger={
        <Button icon={<Send />}>
          <span className="max-md:sr-only">Deliver…</span>
        </Button>
      }
      title="Deliver this result"
      lead="Belay sends exactly these files. If the target has moved, it rebases them and runs the checks again."
    >
      <Loaded query={choices} what="the choices" rows={2}>
        {(loaded) => <DeliverForm {...loaded} receipt={receipt} onDone={() => setOpen(false)} />}
      </Loaded>
    </Dialog>
  );
}

function DeliverForm({
  receipt: { runId, verdict },
  forges,
  isLocal,
  onDone,
}: {
  receipt: Receipt;
  forges: Connection[];
  isLocal: boolean;
  onDone(): void;
}): ReactNode {
  const [trpc, queries] = [useTRPC(), useQueryClient()];
  const [way, setWay] = useState<Deliver["to"] | "local">(
    forges.length > 0 ? "pull_request" : isLocal ? "local" : "patch",
  );
  const [name, setName] = useState(forges[0]?.name);
  const [target, setTarget] = useState("");
  const [merges, setMerges] = useState(true);
  const forge = way === "pull_request" || way === "branch" ? forges.find((each) => each.name === name) : undefined;
  const request = useMutation(
    trpc.delivery.request.mutationOptions({
      onSuccess: () => queries.invalidateQueries(trpc.delivery.pathFilter()).then(onDone),
    }),
  );
  const send = (): void =>
    request.mutate({
      runId,
      to: way === "local" ? "branch" : way,
      ...(forge && { forge: forge.name, target: target.trim() || undefined }),
      ...(way === "pull_request" && { merge: merges && forge?.merge }),
    });
  return (
    <DialogForm action="Deliver" icon={<Send />} sending={request} onSubmit={send}>
      <SelectField
        label="As"
        hint={forges.length === 0 ? "For a pull request, a lead connects the project to a forge." : undefined}
        value={way}
        onChange={(event) => setWay(event.target.value as typeof way)}
      >
        {forges.length > 0 && <option value="pull_request">A pull request</option>}
        {forges.length > 0 && <option value="branch">A branch on the forge</option>}
        {isLocal && <option value="local">A branch in the source repository</option>}
        <option value="patch">A patch file</option>
      </SelectField>
      {forge && (
        <>
          <SelectField label="Repository" value={name} onChange={(event) => setName(event.target.value)}>
            {forges.map((each) => (
              <option key={each.name} value={each.name}>
                {each.repository} ({each.name})
              </option>
            ))}
          </SelectField>
          <Field
            label="Target branch"
            placeholder={forge.defaultBranch}
            value={target}
            onChange={(event) => setTarget(event.target.value)}
          />
        </>
      )}
      {way === "pull_request" && forge?.merge && (
        <label className="flex items-center gap-2 text-sm">
          <input
            type="checkbox"
            className="size-4 accent-accent"
            checked={merges}
            onChange={(event) => setMerges(event.target.checked)}
          />
          Merge it once the result is accepted
        </label>
      )}
      {verdict !== "verified" && (
        <Notice tone="warn">
          The verdict is {verdict}. What is delivered says so, and only a person can have it merged.
        </Notice>
      )}
    </DialogForm>
  );
}
