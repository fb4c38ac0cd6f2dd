import { useMutation, useQuery } from "@tanstack/react-query";
import { RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { ApproveButton } from "@/components/approvals/approve-button";
import { Abandon } from "@/components/delivery/delivery-actions";
import { Whereabouts } from "@/components/delivery/delivery-item";
import { Prose } from "@/components/ui/text";
import type { BodyProps } from "./body";
import { Decision } from "./decision";
import { READ_ONCE, Shown } from "./shown";

export function DeliveryBody({ item: { id }, hasLeft, onShown, onDecided }: BodyProps): ReactNode {
  const { delivery: procedures } = useTRPC();
  const query = useQuery(procedures.get.queryOptions({ id }, READ_ONCE));
  const retry = useMutation(
    procedures.retry.mutationOptions({ onSuccess: () => onDecided({ agrees: true, words: "You had it try again." }) }),
  );
  return (
    <Shown query={query} onShown={onShown}>
      {(delivery) => (
        <>
          <Prose text={delivery.detail} className="text-sm" />
          <Whereabouts delivery={delivery} />
          <Decision needs="reviewer" hasLeft={hasLeft} doing={retry}>
            <ApproveButton
              data-key="a"
              icon={<RotateCw />}
              busy={retry.isPending}
              onApprove={() => retry.mutate({ id })}
            >
              Retry
            </ApproveButton>
            <Abandon delivery={delivery} onDone={() => onDecided({ agrees: false, words: "You abandoned it." })} />
          </Decision>
        </>
      )}
    </Shown>
  );
}
