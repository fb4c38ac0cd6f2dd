import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { useProjectId } from "@/components/projects/in-project";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { oneLine } from "@/server/base/visible";
import type { Offer } from "./looks";
import { StartDialog } from "./start-dialog";

function wordsOf({ model, measured }: Offer): string {
  const before = measured.length > 0 ? `, and the harness was ablated with ${oneLine(measured.join(", "), 200)}` : "";
  return `Runs now use ${oneLine(model, 100)}${before}. Its components may be worth more or less with this model.`;
}

/** For the project that is chosen. */
export function AblationOffer(): ReactNode {
  const [trpc, cache, project, isLead] = [useTRPC(), useQueryClient(), useProjectId(), useCan("lead")];
  const offer = useQuery(trpc.ablations.offers.queryOptions()).data?.items.find((each) => each.projectId === project);
  const dismiss = useMutation(
    trpc.ablations.dismiss.mutationOptions({ onSuccess: () => cache.invalidateQueries(trpc.ablations.pathFilter()) }),
  );
  if (!offer) return null;
  const actions = isLead && (
    <div className="flex gap-2">
      <StartDialog offer={offer} />
      <Button variant="quiet" busy={dismiss.isPending} onClick={() => dismiss.mutate({ model: offer.model })}>
        Dismiss
      </Button>
    </div>
  );
  return (
    <Notice tone="accent" action={actions}>
      {dismiss.error ? explain(dismiss.error) : wordsOf(offer)}
    </Notice>
  );
}

/** For a lead's inbox, over all projects. Only a hint, so it shows nothing while it loads or if it fails. */
export function AblationNotes(): ReactNode {
  const { data } = useQuery(useTRPC().ablations.offers.queryOptions(undefined, { enabled: useCan("lead") }));
  return data?.items.map((offer) => (
    <Notice key={offer.projectId} tone="neutral">
      {wordsOf(offer)}{" "}
      <Link href={`/harness/ablation?project=${offer.projectId}`} prefetch={false} className="link">
        Ablate again
      </Link>
    </Notice>
  ));
}
