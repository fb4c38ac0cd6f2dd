import { CircleCheck, CircleMinus, Sprout } from "lucide-react";
import type { ReactNode } from "react";
import { FormDialog } from "@/components/ui/form-dialog";
import { useTRPCClient } from "@/components/api/client";
import type { Outputs } from "@/components/api/outputs";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { Item } from "@/components/ui/item";
import { SelectField } from "@/components/ui/select-field";
import { Prose } from "@/components/ui/text";
import { ownTimezone } from "@/server/base/own-timezone";
import { UPKEEP, UPKEEP_NAMES, type UpkeepName } from "@/server/project/upkeep";
import { NextFirings } from "./next-firings";
import { useRefresh } from "./use-refresh";

type Installed = Outputs["upkeep"]["install"];

export function UpkeepDialog(): ReactNode {
  const [client, refresh] = [useTRPCClient(), useRefresh()];
  const send = (form: FormData): Promise<Installed> => {
    const model = String(form.get("model")).trim();
    const input = {
      source: String(form.get("source")),
      templates: form.getAll("templates") as UpkeepName[],
      timezone: ownTimezone(),
      agent: model ? { model } : undefined,
      deliver: form.get("deliver") ? ("pull_request" as const) : undefined,
    };
    return client.upkeep.install.mutate(input).finally(refresh);
  };
  return (
    <FormDialog
      trigger={<Button icon={<Sprout />}>Add upkeep</Button>}
      title="Add upkeep"
      lead="Each looks once a week, and starts a run only when its checks find work. Adding them runs the repository's own checks once."
      action="Add"
      send={send}
      show={(installed) => <Outcome {...installed} />}
    >
      <fieldset className="panel divide-y">
        <legend className="sr-only">Templates</legend>
        {UPKEEP_NAMES.map((name) => (
          <label key={name} className="grid cursor-pointer grid-cols-[auto_minmax(0,1fr)] gap-x-2.5 px-3 py-2 text-sm">
            <input
              type="checkbox"
              name="templates"
              value={name}
              defaultChecked
              className="row-span-2 mt-1 self-start"
            />
            <span className="font-medium">{UPKEEP[name].title}</span>{" "}
            <span className="text-muted">{UPKEEP[name].summary}</span>
          </label>
        ))}
      </fieldset>
      <Field label="Repository" name="source" required hint="A git URL, or a folder under BELAY_ROOTS." />
      <Field label="Model" name="model" placeholder="The default model" />
      <SelectField label="A verified result" name="deliver">
        <option value="">Waits in the inbox</option>
        <option value="pull_request">Also opens a pull request</option>
      </SelectField>
    </FormDialog>
  );
}

function Outcome({ added, leftOut }: Installed): ReactNode {
  return (
    <div className="panel divide-y">
      {added.map(({ name, nextFirings }) => (
        <Item key={name} icon={<CircleCheck className="text-good" />}>
          Added {name}. It first looks on <NextFirings times={nextFirings.slice(0, 1)} />
        </Item>
      ))}
      {leftOut.map(({ template, reason }) => (
        <Item key={template} icon={<CircleMinus className="text-muted" />}>
          <Prose text={`Left out ${template}. ${reason}`} />
        </Item>
      ))}
    </div>
  );
}
