import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { explain } from "@/components/api/failure";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { Notice } from "@/components/ui/notice";
import { checkParameters, type Parameters, type ParameterValues } from "@/server/contract/parameters";
import { givenOf, ParameterFields, typedOf } from "./parameter-fields";

interface FormProps {
  declared: Parameters;
  /** What the fields begin with. */
  initial?: ParameterValues | undefined;
  action: string;
  /** It is given only values that fit. A refusal is shown in the dialog, which then stays open. */
  onSubmit(parameters: ParameterValues): Promise<unknown>;
}

interface Props extends FormProps {
  trigger: ReactNode;
  title: string;
  lead?: string;
  open?: boolean;
  onOpenChange?(open: boolean): void;
}

/** Asks for the values of what a contract or a workflow declares. */
export function ParametersDialog({ trigger, title, lead, open, onOpenChange, ...form }: Props): ReactNode {
  const [isOpen, setIsOpen] = useState(false);
  const toggle = onOpenChange ?? setIsOpen;
  return (
    <Dialog
      trigger={trigger}
      title={title}
      lead={lead ?? "The agent gets these as data. They change no check, tool or rule."}
      open={open ?? isOpen}
      onOpenChange={toggle}
    >
      <ParametersForm {...form} onSubmit={(values) => form.onSubmit(values).then(() => toggle(false))} />
    </Dialog>
  );
}

function ParametersForm({ declared, initial, action, onSubmit }: FormProps): ReactNode {
  const [typed, setTyped] = useState(() => typedOf(initial));
  const [wasTried, setWasTried] = useState(false);
  const sending = useMutation({ mutationFn: onSubmit });
  const checked = checkParameters(declared, givenOf(declared, typed));
  const problems = checked.ok || !wasTried ? [] : checked.problems;
  const failure = problems.find(({ name }) => name === "")?.message ?? (sending.error && explain(sending.error));
  return (
    <form
      className="grid grid-cols-1 gap-4"
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        setWasTried(true);
        if (checked.ok && !sending.isPending) sending.mutate(checked.values);
      }}
    >
      <ParameterFields
        declared={declared}
        typed={typed}
        problems={problems}
        onChange={(name, text) => setTyped({ ...typed, [name]: text })}
      />
      {failure && <Notice tone="bad">{failure}</Notice>}
      <DialogActions>
        <Button type="submit" variant="primary" busy={sending.isPending}>
          {action}
        </Button>
      </DialogActions>
    </form>
  );
}
