import { useMutation, useQuery } from "@tanstack/react-query";
import { Check, TriangleAlert, Undo2 } from "lucide-react";
import Link from "next/link";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { Button, ButtonLink } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Item } from "@/components/ui/item";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import { Code, Prose } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import { gistOf } from "@/server/run/calls";

const GIST_CHARACTERS = 200;

export function RollbackDialog({ runId }: { runId: string }): ReactNode {
  if (!useCan("author")) return null;
  return (
    <Dialog
      trigger={<Button icon={<Undo2 />}>Roll back…</Button>}
      title="Roll this run back"
      lead="A new run proposes these calls, latest effect first. Nothing is sent until each is approved."
    >
      <Plan runId={runId} />
    </Dialog>
  );
}

function Plan({ runId }: { runId: string }): ReactNode {
  const trpc = useTRPC();
  const router = useRouter();
  const plan = useQuery(trpc.effects.rollbackPlan.queryOptions({ runId }, { gcTime: 0 }));
  const start = useMutation(
    trpc.effects.rollback.mutationOptions({ onSuccess: (started) => router.push(`/runs/${started.runId}`) }),
  );
  return (
    <Loaded query={plan} what="the plan" rows={2}>
      {({ calls, cannotUndo, undone, open }) => (
        <div className="grid grid-cols-1 gap-4">
          {calls.length === 0 && <Notice tone="neutral">Nothing is left that Belay can undo.</Notice>}
          <Part title="To undo">
            {calls.map(({ id, name, args }) => (
              <Item key={id} icon={<Undo2 className="text-muted" />}>
                <span className="font-medium">{oneLine(name)}</span>{" "}
                <Code text={oneLine(gistOf(name, args), GIST_CHARACTERS)} className="text-muted" />
              </Item>
            ))}
          </Part>
          <Part title="Cannot be undone">
            {cannotUndo.map(({ effectId, tool, reason }) => (
              <Item key={effectId} icon={<TriangleAlert className="text-warn" />}>
                <Link href={`/effects/${effectId}`} prefetch={false} className="link font-medium">
                  {oneLine(tool)}
                </Link>
                <Prose text={reason} className="text-muted" />
              </Item>
            ))}
          </Part>
          <Part title="Already undone">
            {undone.map(({ effectId, tool, by }) => (
              <Item key={effectId} icon={<Check className="text-good" />}>
                <Link href={`/runs/${by}`} prefetch={false} className="link font-medium">
                  {oneLine(tool)}
                </Link>
              </Item>
            ))}
          </Part>
          {start.error && <Notice tone="bad">{explain(start.error)}</Notice>}
          <DialogActions>
            {open ? (
              <ButtonLink href={`/runs/${open}`} variant="primary">
                Follow the open rollback
              </ButtonLink>
            ) : (
              <Button
                variant="primary"
                icon={<Undo2 />}
                busy={start.isPending || start.isSuccess}
                disabled={calls.length === 0}
                onClick={() => start.mutate({ runId })}
              >
                Start the rollback
              </Button>
            )}
          </DialogActions>
        </div>
      )}
    </Loaded>
  );
}

function Part({ title, children }: { title: string; children: ReactNode[] }): ReactNode {
  if (children.length === 0) return null;
  return (
    <Section title={title} count={children.length}>
      <div className="panel divide-y">{children}</div>
    </Section>
  );
}
