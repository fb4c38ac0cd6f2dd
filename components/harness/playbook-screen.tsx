"use client";

import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { NotebookPen, ThumbsDown, ThumbsUp } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import type { Outputs } from "@/components/api/outputs";
import { StatusText } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { PageHeader, Section, WithAside } from "@/components/ui/page";
import { Empty, Loaded } from "@/components/ui/states";
import { Code, Prose } from "@/components/ui/text";
import { HarnessTabs } from "./harness-tabs";
import { filesHref } from "./places";
import { Reflections, ReflectorForm } from "./reflector";

type Playbook = Outputs["playbook"]["get"];

const OPS = { add: "Adds", revise: "Revises", helpful: "Found helpful", harmful: "Found harmful" };
const FATES = {
  applied: "",
  merged: "Merged with a bullet that says the same.",
  gone: "Its bullet is gone.",
  dismissed: "Dismissed.",
};

export function PlaybookScreen(): ReactNode {
  const playbook = useQuery(useTRPC().playbook.get.queryOptions());
  return (
    <>
      <PageHeader
        title="Harness"
        lead="Lessons that a model draws from runs. Agents get them once a lead has saved them."
      />
      <HarnessTabs current="Playbook" />
      <Loaded query={playbook} what="the playbook">
        {(data) => (
          <WithAside
            aside={
              <>
                <ReflectorForm key={JSON.stringify(data.reflector)} reflector={data.reflector} />
                <Reflections />
              </>
            }
          >
            <Waiting playbook={data} />
            <Bullets playbook={data} />
          </WithAside>
        )}
      </Loaded>
    </>
  );
}

function Waiting({ playbook: { edits, digest } }: { playbook: Playbook }): ReactNode {
  const [trpc, cache, can] = [useTRPC(), useQueryClient(), useCan("lead")];
  const onSettled = (): Promise<unknown> =>
    Promise.all(
      [trpc.playbook.pathFilter(), trpc.harness.pathFilter()].map((filter) => cache.invalidateQueries(filter)),
    );
  const save = useMutation(trpc.playbook.save.mutationOptions({ onSettled }));
  const dismiss = useMutation(trpc.playbook.dismiss.mutationOptions({ onSettled }));
  const error = save.error ?? dismiss.error;
  return (
    <>
      {save.data && (
        <Notice tone="good">
          Saved as{" "}
          <Link href={filesHref(save.data.version)} className="underline">
            version {save.data.version}
          </Link>
          {save.data.version === save.data.current
            ? ". New runs get it."
            : ", a draft. The edits wait until it is current."}
        </Notice>
      )}
      {error && <Notice tone="bad">{explain(error)}</Notice>}
      {edits.length > 0 && (
        <Section title="Waiting edits" count={edits.length} note="Made by a model">
          <ul className="panel divide-y">
            {edits.map((edit) => {
              const { runId, number, op, id, fate, was, exposure } = edit;
              return (
                <li key={`${runId} ${number}`} className="flex items-center gap-2 px-3 py-2 text-sm">
                  <div className="grid min-w-0 grow grid-cols-1 gap-0.5">
                    <p className="text-xs text-muted">
                      <span className="font-medium text-ink">{OPS[op]}</span> <Code text={id} /> from{" "}
                      <Link href={`/runs/${runId}`} className="underline">
                        {runId}
                      </Link>
                      . {FATES[fate]}
                    </p>
                    {op === "revise" && was && <Prose text={`Was: ${was}`} className="text-muted" />}
                    <Prose
                      text={"text" in edit ? edit.text : (was ?? "")}
                      className={fate === "applied" ? "" : "text-muted line-through"}
                    />
                    {exposure && <Prose text={exposure} className="text-xs text-warn" />}
                  </div>
                  {can && fate === "applied" && (
                    <Button
                      variant="quiet"
                      disabled={dismiss.isPending}
                      onClick={() => dismiss.mutate({ runId, number })}
                    >
                      Dismiss
                    </Button>
                  )}
                </li>
              );
            })}
          </ul>
          {can && (
            <div className="mt-3 flex flex-wrap justify-end gap-2">
              <Button disabled={save.isPending} onClick={() => save.mutate({ seen: digest, draft: true })}>
                Save a draft
              </Button>
              <Button variant="primary" busy={save.isPending} onClick={() => save.mutate({ seen: digest })}>
                Save to the harness
              </Button>
            </div>
          )}
        </Section>
      )}
    </>
  );
}

function Bullets({ playbook: { bullets, pruned, edits, reflector } }: { playbook: Playbook }): ReactNode {
  if (bullets.length + pruned.length === 0) {
    return (
      <Empty icon={NotebookPen} title="The playbook is empty">
        {reflector
          ? "Lessons come here as the reflector looks back on runs."
          : "Name a reflector, and it proposes lessons after each run."}
      </Empty>
    );
  }
  return (
    <Section title="Bullets" count={bullets.length} note={edits.length > 0 && "With the waiting edits"}>
      <ul className="panel divide-y">
        {[...bullets.map((bullet) => ({ ...bullet, because: undefined })), ...pruned].map(
          ({ id, text, helpful, harmful, because }) => (
            <li key={id} className="grid grid-cols-1 gap-1 px-3 py-2 text-sm">
              <Prose text={text} className={because && "text-muted line-through"} />
              <div className="flex flex-wrap items-center gap-x-3 text-xs text-muted">
                <Code text={id} />
                <StatusText label={`${helpful} helpful`} tone={helpful > 0 ? "good" : "neutral"} icon={ThumbsUp} />
                <StatusText label={`${harmful} harmful`} tone={harmful > 0 ? "bad" : "neutral"} icon={ThumbsDown} />
                {because && (because === "full" ? "Pruned for lack of room" : "Pruned as harmful")}
              </div>
            </li>
          ),
        )}
      </ul>
    </Section>
  );
}
