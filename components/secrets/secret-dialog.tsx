import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useRef, useState, type ClipboardEvent, type ReactNode } from "react";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { Dialog } from "@/components/ui/dialog";
import { DialogForm } from "@/components/ui/dialog-form";
import { Field } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";

interface Given {
  /** Without it, the form asks for one. */
  name?: string;
  hosts?: string[];
}

export function SecretDialog({ trigger, title, ...given }: Given & { trigger: ReactNode; title: string }): ReactNode {
  const [open, setOpen] = useState(false);
  const lead = "The value is stored encrypted. Nobody can read it back, and no agent gets it.";
  return (
    <Dialog trigger={trigger} title={title} lead={lead} open={open} onOpenChange={setOpen}>
      <SecretForm {...given} onStored={() => setOpen(false)} />
    </Dialog>
  );
}

function SecretForm({ onStored, ...given }: Given & { onStored(): void }): ReactNode {
  const [trpc, client, cache] = [useTRPC(), useTRPCClient(), useQueryClient()];
  const [name, setName] = useState(given.name ?? "");
  const [hosts, setHosts] = useState(given.hosts?.join(", ") ?? "");
  const [pastedLines, setPastedLines] = useState(false);
  // Only its field holds the value. State would show it in the markup, and a mutation's variables are cached.
  const value = useRef<HTMLInputElement>(null);
  const store = useMutation({
    mutationFn: () =>
      client.secrets.set.mutate({
        name: name.trim(),
        value: value.current?.value ?? "",
        hosts: hosts.split(/[\s,]+/).filter(Boolean),
      }),
    onSuccess: () => {
      onStored();
      void cache.invalidateQueries(trpc.secrets.pathFilter());
    },
  });
  const exists = useQuery(trpc.secrets.list.queryOptions()).data?.items.some((each) => each.name === name.trim());
  // The field would join the lines without a word.
  const refuseLines = (event: ClipboardEvent): void => {
    const hasLines = /[\r\n]/.test(event.clipboardData.getData("text").trim());
    if (hasLines) event.preventDefault();
    setPastedLines(hasLines);
  };
  const plain = { autoComplete: "off", autoCapitalize: "off", spellCheck: false };

  return (
    <DialogForm action={exists ? "Replace" : "Store"} sending={store} onSubmit={() => store.mutate()}>
      {given.name === undefined && (
        <Field
          label="Name"
          required
          placeholder="BILLING"
          value={name}
          onChange={(event) => setName(event.target.value)}
          {...plain}
        />
      )}
      {given.name === undefined && exists && (
        <Notice tone="warn">A secret has this name. Its value and hosts will be replaced.</Notice>
      )}
      <Field ref={value} label="Value" type="password" required autoComplete="new-password" onPaste={refuseLines} />
      {pastedLines && (
        <Notice tone="warn">
          That has several lines, which this field cannot hold. Pipe it to “belay secret set”.
        </Notice>
      )}
      <Field
        label="Hosts"
        hint="The only places that it may be sent: host, host:port or *.domain, with commas between. With none, it only checks the signatures of callbacks."
        placeholder="billing.example"
        value={hosts}
        onChange={(event) => setHosts(event.target.value)}
        {...plain}
      />
    </DialogForm>
  );
}
