import { Bird } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { FormDialog } from "@/components/ui/form-dialog";
import { useCan } from "@/components/access/use-can";
import { useTRPCClient } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { CANARY_LEAD, CanaryFields, canaryTermsIn } from "./canary-fields";
import { canaryHref } from "./places";

/** It is refused if `current` no longer is. */
export function CanaryDialog({ version, current }: { version: number; current: number }): ReactNode {
  const [client, router, can] = [useTRPCClient(), useRouter(), useCan("lead")];
  if (!can || version === current) return null;
  async function send(form: FormData): Promise<void> {
    const { id } = await client.canaries.start.mutate({ version, from: current, ...canaryTermsIn(form) });
    router.push(canaryHref(id));
  }
  return (
    <FormDialog
      trigger={
        <Button icon={<Bird />} aria-label={`Canary of version ${version}`}>
          Canary…
        </Button>
      }
      title={`Try version ${version} beside version ${current}`}
      lead={`It gets a share of new runs. ${CANARY_LEAD}`}
      action="Start the canary"
      send={send}
    >
      <CanaryFields />
    </FormDialog>
  );
}
