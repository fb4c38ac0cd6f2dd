import { useMutation } from "@tanstack/react-query";
import { useRef, useState, type ReactNode } from "react";
import { useTRPCClient } from "@/components/api/client";
import { Dialog } from "@/components/ui/dialog";
import { DialogForm } from "@/components/ui/dialog-form";
import { Field } from "@/components/ui/field";
import { SelectField } from "@/components/ui/select-field";
import type { ForgeView } from "@/server/api/routers/forges";
import { FORGE_KINDS, FORGE_TITLES, kindAt, type ForgeKind } from "@/server/project/forges";
import { useRefresh } from "./use-refresh";

const PLAIN = { autoComplete: "off", autoCapitalize: "off", spellCheck: false };
const SCOPES: Record<ForgeKind, string> = {
  gitea: "It needs write:repository, write:issue and read:user.",
  github: "It needs to write Contents, Pull requests, Issues, Commit statuses and Webhooks.",
  gitlab: "It needs the scopes api and write_repository.",
};

/** With `forge` it edits that connection. */
export function ForgeDialog({ forge, trigger }: { forge?: ForgeView; trigger: ReactNode }): ReactNode {
  const [open, setOpen] = useState(false);
  const title = forge ? `Edit ${forge.name}` : "Connect a repository";
  const lead = "Belay tries the token before it stores it. No agent or contract can use it.";
  return (
    <Dialog trigger={trigger} title={title} lead={lead} open={open} onOpenChange={setOpen}>
      <ForgeForm forge={forge} onSaved={() => setOpen(false)} />
    </Dialog>
  );
}

function ForgeForm({ forge, onSaved }: { forge: ForgeView | undefined; onSaved(): void }): ReactNode {
  const [client, refresh] = [useTRPCClient(), useRefresh()];
  const [url, setUrl] = useState("");
  const [chosen, setChosen] = useState(forge?.kind);
  const [name, setName] = useState("");
  const [targets, setTargets] = useState(forge?.targets.join(", ") ?? "");
  const [merge, setMerge] = useState(forge?.merge ?? false);
  // Only its field holds the token. State would show it in the markup, and a mutation's variables are cached.
  const token = useRef<HTMLInputElement>(null);
  const kind = chosen ?? kindAt(url) ?? "gitea";
  const save = useMutation({
    mutationFn: () => {
      const [grants, given] = [{ merge, targets: targets.split(/[\s,]+/).filter(Boolean) }, token.current?.value ?? ""];
      return forge
        ? client.forges.update.mutate({ ...grants, name: forge.name, token: given || undefined })
        : client.forges.add.mutate({ ...grants, name: name.trim() || undefined, kind, url, token: given });
    },
    onSuccess: () => {
      onSaved();
      refresh();
    },
  });

  return (
    <DialogForm action={forge ? "Save" : "Connect"} sending={save} onSubmit={() => save.mutate()}>
      {!forge && (
        <>
          <Field
            label="Repository"
            required
            inputMode="url"
            placeholder="https://git.example/owner/name"
            value={url}
            onChange={({ target }) => setUrl(target.value)}
            {...PLAIN}
          />
          <div className="grid grid-cols-2 gap-3">
            <SelectField label="Kind" value={kind} onChange={({ target }) => setChosen(target.value as ForgeKind)}>
              {FORGE_KINDS.map((each) => (
                <option key={each} value={each}>
                  {each === "gitea" ? "Gitea or Forgejo" : FORGE_TITLES[each]}
                </option>
              ))}
            </SelectField>
            <Field
              label="Name"
              placeholder={kind}
              value={name}
              onChange={({ target }) => setName(target.value)}
              {...PLAIN}
            />
          </div>
        </>
      )}
      <Field
        ref={token}
        label={forge ? "New token" : "Token"}
        hint={forge ? "Leave it empty to keep the one that is stored." : SCOPES[kind]}
        type="password"
        required={!forge}
        autoComplete="new-password"
      />
      <Field
        label="Target branches"
        hint="Where pull requests may go: names or globs, with commas between. With none, only the default branch."
        placeholder={forge?.defaultBranch}
        value={targets}
        onChange={({ target }) => setTargets(target.value)}
        {...PLAIN}
      />
      <label className="flex cursor-pointer items-center gap-2 text-sm">
        <input
          type="checkbox"
          className="size-4 accent-accent-solid"
          checked={merge}
          onChange={({ target }) => setMerge(target.checked)}
        />
        Let Belay merge what is accepted
      </label>
    </DialogForm>
  );
}
