import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import type { FormEvent, ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import type { Outputs } from "@/components/api/outputs";
import { Button, ButtonLink } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { MAX_LABEL_CHARACTERS } from "@/server/project/document";
import { nameFrom } from "@/server/project/skill";
import { Overtaken } from "./overtaken";
import { Heading, TextField } from "./pieces";
import { hrefOf } from "./places";
import { useDraft } from "./use-draft";

export function DocumentForm({ original }: { original?: Outputs["documents"]["get"] }): ReactNode {
  const [trpc, cache, router] = [useTRPC(), useQueryClient(), useRouter()];
  const newest = original?.versions[0]?.version ?? 0;
  const start = {
    name: original?.name ?? "",
    title: original?.title ?? "",
    owner: original?.owner ?? "",
    text: original?.body ?? "",
  };
  const draft = useDraft(`document:${start.name}`, start, newest);
  const { fields, basedOn, edit } = draft;
  const save = useMutation(
    trpc.documents.save.mutationOptions({
      onSettled: () => cache.invalidateQueries(trpc.documents.pathFilter()),
    }),
  );
  const submit = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const isDraft = (event.nativeEvent as SubmitEvent).submitter?.getAttribute("value") === "draft";
    const onSuccess = ({ name, version }: { name: string; version: number }): void => {
      draft.drop();
      router.push(hrefOf({ name, version: isDraft ? version : null }));
    };
    const name = fields.name || nameFrom(fields.title);
    save.mutate({ ...fields, name, basedOn, status: isDraft ? "draft" : "current" }, { onSuccess });
  };
  const input = (key: "name" | "title" | "owner"): Partial<Parameters<typeof Field>[0]> => ({
    value: fields[key],
    maxLength: MAX_LABEL_CHARACTERS,
    onChange: (event) => edit({ [key]: event.target.value }),
  });
  const back = hrefOf({ name: original?.name });
  const isSaving = save.isPending || save.isSuccess;
  return (
    <form onSubmit={submit} className="max-w-4xl">
      <Heading
        back={{ href: hrefOf({}), label: "Documents" }}
        title={original ? `Edit ${original.name}` : "New document"}
      />
      <div className="grid grid-cols-1 gap-4">
        <div className="grid grid-cols-1 items-start gap-4 sm:grid-cols-3">
          <Field {...input("title")} label="Title" required hint="Agents choose what to read by it." />
          <Field
            {...input("name")}
            label="Name"
            disabled={original !== undefined}
            placeholder={nameFrom(fields.title)}
            hint="Letters, digits and hyphens."
          />
          <Field {...input("owner")} label="Owner" placeholder="You" hint="Who answers for it." />
        </div>
        <TextField label="Text" value={fields.text} onChange={(event) => edit({ text: event.target.value })} />
        {!isSaving && <Overtaken draft={draft} newest={newest} />}
        {save.error && save.variables?.basedOn === newest && <Notice tone="bad">{explain(save.error)}</Notice>}
        <div className="flex flex-wrap gap-2">
          <Button type="submit" variant="primary" busy={isSaving}>
            Save as current
          </Button>
          <Button type="submit" value="draft" disabled={isSaving}>
            Save as draft
          </Button>
          <ButtonLink variant="quiet" href={back} onClick={draft.drop}>
            Cancel
          </ButtonLink>
        </div>
      </div>
    </form>
  );
}
