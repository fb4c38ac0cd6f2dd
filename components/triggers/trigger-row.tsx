import { useMutation } from "@tanstack/react-query";
import { CirclePause, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { ForRole } from "@/components/access/for-role";
import { FormDialog } from "@/components/ui/form-dialog";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { ParametersDialog } from "@/components/parameters/parameters-dialog";
import { Badge } from "@/components/ui/badge";
import { Button, ButtonLink } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { Field } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { Facts } from "@/components/ui/page";
import { setQuery } from "@/components/ui/query";
import { SavedBy } from "@/components/ui/saved-by";
import { Code } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import { noneRequired } from "@/server/contract/parameters";
import { counted } from "@/server/receipt/figures";
import { ICONS, type Trigger } from "./looks";
import { NextFirings } from "./next-firings";
import { SigningSecret } from "./signing-secret";
import { useRefresh } from "./use-refresh";

export function TriggerRow({ trigger }: { trigger: Trigger }): ReactNode {
  const [trpc, client, onSettled] = [useTRPC(), useTRPCClient(), useRefresh()];
  const { id, name, kind, fires, starts, enabled, offBecause, nextFirings, url, failed, parameters } = trigger;
  const turn = useMutation(trpc.triggers.setEnabled.mutationOptions({ onSettled }));
  const Icon = ICONS[kind];
  const edit = `/triggers/edit?name=${encodeURIComponent(name)}`;
  return (
    <li aria-label={name} className="grid grid-cols-1 gap-3 px-4 py-3">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
        <div className="flex min-w-0 grow basis-48 items-center gap-2">
          <Icon className="text-muted" />
          <h2 className="min-w-0 text-sm font-semibold">{name}</h2>
          {!enabled && <Badge label="Off" tone="warn" icon={CirclePause} />}
        </div>
        <ForRole needs="author">
          <div className="flex flex-wrap gap-1">
            <ParametersDialog
              trigger={<Button>Fire now</Button>}
              title={`Fire ${name} now`}
              lead={oneLine(`It starts the ${starts.kind} ${starts.name}, as ${trigger.savedBy}.`)}
              // A schedule gives every value itself.
              declared={(kind === "schedule" ? noneRequired(parameters) : parameters) ?? {}}
              initial={trigger.fixed}
              action="Fire"
              onSubmit={(values) => client.triggers.fire.mutate({ name: id, parameters: values }).finally(onSettled)}
            />
            <ButtonLink href={edit}>Edit</ButtonLink>
            {url && <RotateDialog trigger={trigger} />}
            <Button busy={turn.isPending} onClick={() => turn.mutate({ name: id, enabled: !enabled })}>
              {enabled ? "Turn off" : "Turn on"}
            </Button>
            <Confirm
              trigger={<Button variant="quiet" aria-label={`Remove ${name}`} icon={<Trash2 />} />}
              title={`Remove ${name}?`}
              lead="Its history goes with it, and what still waits is not started. Its runs stay."
              action="Remove"
              onConfirm={() => client.triggers.remove.mutate({ name: id }).finally(onSettled)}
            />
          </div>
        </ForRole>
      </div>
      <Facts
        rows={{
          "Fires on": kind === "schedule" ? <Code text={fires} /> : oneLine(fires),
          URL: url && <Code text={url} />,
          Next: nextFirings.length > 0 ? <NextFirings times={nextFirings} /> : null,
          Starts: oneLine(`The ${starts.kind} ${starts.name}, version ${starts.version}`),
          Waiting: trigger.waiting || null,
          "Acts as": <SavedBy name={trigger.savedBy} at={trigger.savedAt} />,
        }}
      />
      {offBecause && <Notice tone="warn">{offBecause}</Notice>}
      {trigger.problem && <Notice tone="warn">{trigger.problem}</Notice>}
      {starts.newest > starts.version && (
        <Notice tone="neutral">
          The {starts.kind} has a version {starts.newest}. Edit and save the trigger to start that one.
        </Notice>
      )}
      {failed > 0 && (
        <Notice tone="warn" action={<Button onClick={() => setQuery({ trigger: id, status: "failed" })}>Show</Button>}>
          {counted(failed, "firing")} could not start.
        </Notice>
      )}
      {turn.error && <Notice tone="bad">{explain(turn.error)}</Notice>}
    </li>
  );
}

function RotateDialog({ trigger: { id, name } }: { trigger: Trigger }): ReactNode {
  const client = useTRPCClient();
  return (
    <FormDialog
      trigger={<Button>Rotate</Button>}
      title={`Rotate the secret of ${name}`}
      lead="For a while both secrets are taken, so the sender can change over with nothing refused."
      action="Rotate secret"
      send={(form) => client.triggers.rotateSecret.mutate({ name: id, overlapHours: Number(form.get("hours")) })}
      show={({ secret }) => <SigningSecret secret={secret} />}
    >
      <Field
        label="Hours that the old secret is still taken"
        hint="Give 0 if it has leaked."
        name="hours"
        type="number"
        required
        min={0}
        defaultValue={24}
      />
    </FormDialog>
  );
}
