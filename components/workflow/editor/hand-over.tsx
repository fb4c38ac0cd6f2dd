import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { editorPath } from "../paths";
import { draftKey, keepDraft } from "./kept-draft";

/** For a workflow's text in the editor of contracts. It becomes the draft of a new workflow. */
export function HandOver({ text, project }: { text: string; project: string | undefined }): ReactNode {
  const first = useQuery(useTRPC().projects.list.queryOptions()).data?.items[0]?.id;
  const id = project ?? first;
  const action = id && (
    <ButtonLink href={editorPath({ project: id })} variant="primary" onClick={() => keepDraft(draftKey(id), { text })}>
      Open it as a workflow
    </ButtonLink>
  );
  return (
    <Notice tone="accent" action={action}>
      This is a workflow. Its editor draws the stages, checks them and starts it.
    </Notice>
  );
}
