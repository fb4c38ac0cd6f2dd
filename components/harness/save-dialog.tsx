import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { VersionDiff } from "@/components/diff/version-diff";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Disclosure } from "@/components/ui/disclosure";
import { Field } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { setQuery } from "@/components/ui/query";
import { Code } from "@/components/ui/text";
import { changeOf, type Opened, type Unsaved } from "./use-edits";

const MAX_MESSAGE_CHARACTERS = 500;

interface Props {
  opened: Opened;
  unsaved: Unsaved;
  isCurrent: boolean;
  isFaulty: boolean;
  onSaved(): void;
}

export function SaveDialog({ opened, unsaved, isCurrent, isFaulty, onSaved }: Props): ReactNode {
  const [trpc, cache] = [useTRPC(), useQueryClient()];
  const [message, setMessage] = useState("");
  const refresh = (): Promise<void> => cache.invalidateQueries(trpc.harness.pathFilter());
  const save = useMutation(
    trpc.harness.save.mutationOptions({
      async onSuccess({ version, current }) {
        await refresh();
        setQuery({ version: version === current ? undefined : version });
        onSaved();
      },
      onError: refresh,
    }),
  );
  const send = (draft: boolean): void => save.mutate({ ...changeOf(unsaved), message, draft });
  const cannot = save.isPending || message.trim() === "";
  const changes = Object.entries(unsaved.texts);
  return (
    <Dialog
      wide
      trigger={
        <Button variant="primary" disabled={isFaulty}>
          Review and save
        </Button>
      }
      title="Save a version"
      lead="New runs use the current version. A draft is used only by a run that names it."
      onOpenChange={() => save.reset()}
    >
      <form
        className="grid grid-cols-1 gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          if (!cannot) send(!isCurrent);
        }}
      >
        <Field
          label="What changed, and why"
          required
          maxLength={MAX_MESSAGE_CHARACTERS}
          autoComplete="off"
          value={message}
          onChange={(event) => setMessage(event.target.value)}
        />
        <div className="panel divide-y">
          {changes.map(([path, text]) => (
            <Disclosure key={path} summary={<Code text={path} />} startsOpen={changes.length === 1}>
              <VersionDiff before={opened.files.find((file) => file.path === path)?.text ?? ""} after={text ?? ""} />
            </Disclosure>
          ))}
        </div>
        {save.error && <Notice tone="bad">{explain(save.error)}</Notice>}
        <DialogActions>
          <Button disabled={cannot} onClick={() => send(true)}>
            Save a draft
          </Button>
          {isCurrent && (
            <Button type="submit" variant="primary" busy={save.isPending} disabled={cannot}>
              Save
            </Button>
          )}
        </DialogActions>
      </form>
    </Dialog>
  );
}
