import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useState, type ReactNode } from "react";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { Dialog } from "@/components/ui/dialog";
import { DialogForm } from "@/components/ui/dialog-form";
import { Field, ReasonField } from "@/components/ui/field";
import { Code } from "@/components/ui/text";
import { MAX_MEMORY_CHARACTERS, MAX_TOPIC_CHARACTERS } from "@/server/run/memory";
import type { MemoryView } from "@/server/run/memory-view";
import { KINDS } from "./tabs";

/** With no `memory`, it adds one. */
export function MemoryDialog({ trigger, memory }: { trigger: ReactNode; memory?: MemoryView }): ReactNode {
  const [open, setOpen] = useState(false);
  const title = memory ? "Edit the memory" : "Add a memory";
  const lead = "Agents read it as you write it. No run can replace it without a person.";
  return (
    <Dialog wide trigger={trigger} title={title} lead={lead} open={open} onOpenChange={setOpen}>
      <MemoryForm memory={memory} onSaved={() => setOpen(false)} />
    </Dialog>
  );
}

function MemoryForm({ memory, onSaved }: { memory: MemoryView | undefined; onSaved(): void }): ReactNode {
  const [trpc, client, cache, router] = [useTRPC(), useTRPCClient(), useQueryClient(), useRouter()];
  // As it was when the dialog opened, although the list behind it moves on.
  const [first] = useState(memory);
  const [kind, setKind] = useState(first?.kind ?? "fact");
  const [text, setText] = useState(first?.text ?? "");
  const [reason, setReason] = useState(first?.reason ?? "");
  const [topic, setTopic] = useState<string>();
  const [untie, setUntie] = useState(false);
  const save = useMutation({
    mutationFn: () =>
      first
        ? client.memory.edit.mutate({ id: first.id, was: first.text, kind, text, reason, topic, untie })
        : client.memory.add.mutate({ kind, text, reason, topic }),
    onSuccess: () => {
      onSaved();
      if (!first) router.push("/memory");
    },
    onSettled: () => void cache.invalidateQueries(trpc.memory.pathFilter()),
  });
  return (
    <DialogForm action="Save" sending={save} onSubmit={() => save.mutate()}>
      <ReasonField
        label="Text"
        rows={4}
        maxLength={MAX_MEMORY_CHARACTERS}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <fieldset className="flex flex-wrap gap-x-4 gap-y-2 text-sm">
        <legend className="mb-1.5 font-medium">Kind</legend>
        {(Object.keys(KINDS) as MemoryView["kind"][]).map((each) => (
          <label key={each} className="flex items-center gap-1.5">
            <input type="radio" name="kind" checked={kind === each} onChange={() => setKind(each)} /> {KINDS[each]}
          </label>
        ))}
      </fieldset>
      <Field
        label="Reason"
        maxLength={MAX_MEMORY_CHARACTERS}
        value={reason}
        onChange={(event) => setReason(event.target.value)}
      />
      <Field
        label="Topic"
        hint="Optional. A project has one active memory on each topic, so this supersedes any other."
        maxLength={MAX_TOPIC_CHARACTERS}
        value={topic ?? first?.topic ?? ""}
        onChange={(event) => setTopic(event.target.value)}
      />
      {first && first.files.length > 0 && (
        <label className="flex items-baseline gap-2 text-sm">
          <input type="checkbox" checked={untie} onChange={(event) => setUntie(event.target.checked)} />
          <span className="min-w-0">
            Untie it from <Code text={first.files.join(", ")} />, so that no change there makes it stale.
          </span>
        </label>
      )}
    </DialogForm>
  );
}
