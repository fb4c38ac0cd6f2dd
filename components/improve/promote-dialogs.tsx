import { useQueryClient } from "@tanstack/react-query";
import { Check, X } from "lucide-react";
import { useState, type ReactNode } from "react";
import { FormDialog } from "@/components/ui/form-dialog";
import { useTRPCClient } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { SelectField } from "@/components/ui/select-field";
import { MAX_DECISION_REASON_CHARACTERS } from "@/server/run/canary";
import { CANARY_LEAD, CanaryFields, canaryTermsIn } from "./canary-fields";
import type { ProposalView } from "./looks";

const REASON = (
  <Field
    label="Reason"
    name="reason"
    placeholder="optional"
    maxLength={MAX_DECISION_REASON_CHARACTERS}
    autoComplete="off"
  />
);

function reasonIn(form: FormData): string | undefined {
  return String(form.get("reason")).trim() || undefined;
}

export function PromoteDialog({ proposal: { id, baseline, version } }: { proposal: ProposalView }): ReactNode {
  const [client, cache] = [useTRPCClient(), useQueryClient()];
  const [isCanary, setCanary] = useState(false);
  async function send(form: FormData): Promise<void> {
    const canary = isCanary ? canaryTermsIn(form) : undefined;
    await client.proposals.promote.mutate({ id, canary, reason: reasonIn(form) });
    await cache.invalidateQueries();
  }
  return (
    <FormDialog
      trigger={
        <Button variant="primary" icon={<Check />}>
          Promote…
        </Button>
      }
      title={`Use version ${version} in place of version ${baseline}?`}
      lead="Runs that have begun keep their version, and you can roll back at any time."
      action={isCanary ? "Start the canary" : "Promote"}
      send={send}
    >
      <SelectField
        label="Who gets it"
        value={isCanary ? "canary" : "all"}
        hint={isCanary ? CANARY_LEAD : undefined}
        onChange={(event) => setCanary(event.target.value === "canary")}
      >
        <option value="all">Every new run, at once</option>
        <option value="canary">A share of new runs first, as a canary</option>
      </SelectField>
      {isCanary && <CanaryFields />}
      {REASON}
    </FormDialog>
  );
}

export function DismissDialog({ id }: { id: string }): ReactNode {
  const [client, cache] = [useTRPCClient(), useQueryClient()];
  return (
    <FormDialog
      trigger={<Button icon={<X />}>Dismiss…</Button>}
      title="Dismiss this proposal?"
      lead="It leaves the inbox. Its draft stays in the harness’s history."
      action="Dismiss"
      send={(form) =>
        client.proposals.dismiss.mutate({ id, reason: reasonIn(form) }).then(() => cache.invalidateQueries())
      }
    >
      {REASON}
    </FormDialog>
  );
}
