import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Notice } from "@/components/ui/notice";

export function Supersede({ name }: { name: string }): ReactNode {
  const [trpc, cache] = [useTRPC(), useQueryClient()];
  const [by, setBy] = useState("");
  const all = useQuery(trpc.documents.list.queryOptions()).data?.items ?? [];
  const others = all.filter((each) => each.name !== name && each.currentVersion !== null);
  const supersede = useMutation(
    trpc.documents.supersede.mutationOptions({ onSuccess: () => cache.invalidateQueries(trpc.documents.pathFilter()) }),
  );
  return (
    <Dialog
      trigger={<Button>Supersede</Button>}
      title={`Supersede ${name}?`}
      lead="No agent gets it any more, and runs that are under way are told. Its history stays."
    >
      <div className="grid grid-cols-1 gap-4">
        <label className="grid grid-cols-1 gap-1.5 text-sm font-medium">
          What takes its place
          <select
            value={by}
            onChange={(event) => setBy(event.target.value)}
            className="h-10 rounded-md border border-line-strong bg-panel px-2 font-normal sm:h-9"
          >
            <option value="">Nothing</option>
            {others.map((each) => (
              <option key={each.name}>{each.name}</option>
            ))}
          </select>
        </label>
        {supersede.error && <Notice tone="bad">{explain(supersede.error)}</Notice>}
        <DialogActions>
          <Button
            variant="primary"
            busy={supersede.isPending}
            onClick={() => supersede.mutate({ name, by: by || undefined })}
          >
            Supersede
          </Button>
        </DialogActions>
      </div>
    </Dialog>
  );
}
