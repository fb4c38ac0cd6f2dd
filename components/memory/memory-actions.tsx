import { useMutation, useQueryClient } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import type { MemoryView } from "@/server/run/memory-view";
import { MemoryDialog } from "./memory-dialog";

type Verb = "accept" | "refuse" | "retire" | "pin";

/** None asks first, since each can be undone from the tab that the memory moves to. */
export function MemoryActions({ memory }: { memory: MemoryView }): ReactNode {
  const [trpc, client, cache] = [useTRPC(), useTRPCClient(), useQueryClient()];
  const { id, scope, status, pinned } = memory;
  const [canAnswer, canWrite] = [useCan("reviewer"), useCan("author")];
  const doing = useMutation({
    mutationFn: (verb: Verb) =>
      verb === "pin" ? client.memory.pin.mutate({ id, pinned: !pinned }) : client.memory[verb].mutate({ id }),
    onSuccess: () => cache.invalidateQueries(trpc.memory.pathFilter()),
  });
  const offer = (verb: Verb, label: string, variant: "primary" | "plain" | "quiet" = "quiet"): ReactNode =>
    (verb === "accept" || verb === "refuse" ? canAnswer : canWrite) && (
      <Button variant={variant} disabled={doing.isPending} onClick={() => doing.mutate(verb)}>
        {label}
      </Button>
    );
  const edit = canWrite && <MemoryDialog memory={memory} trigger={<Button variant="quiet">Edit</Button>} />;

  function offers(): ReactNode {
    if (scope === "run") return offer("accept", "Keep for the project", "plain");
    if (status === "merged") return null;
    if (status !== "active" && status !== "waiting") return offer("accept", "Make active", "plain");
    return (
      <>
        {edit}
        {status === "active" ? offer("pin", pinned ? "Unpin" : "Pin") : offer("refuse", "Refuse", "plain")}
        {status === "active" ? offer("retire", "Retire") : offer("accept", "Accept", "primary")}
      </>
    );
  }

  return (
    <>
      <div className="ml-auto flex gap-1">{offers()}</div>
      {doing.error && (
        <div className="basis-full">
          <Notice tone="bad">{explain(doing.error)}</Notice>
        </div>
      )}
    </>
  );
}
