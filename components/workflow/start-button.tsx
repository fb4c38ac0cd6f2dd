import { useMutation } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { useRouter } from "next/navigation";
import { useRef, type ReactNode } from "react";
import { newDraft } from "@/components/contract/draft";
import { ParametersDialog } from "@/components/parameters/parameters-dialog";
import { Button } from "@/components/ui/button";
import { oneLine } from "@/server/base/visible";
import type { Parameters, ParameterValues } from "@/server/contract/parameters";

interface Props {
  /** Undefined while there is none that could start. */
  workflow: { name: string; parameters: Parameters } | undefined;
  /** Changes when what would be started does. */
  identity: string;
  variant?: "primary";
  start(options: { parameters: ParameterValues; idempotencyKey: string }): Promise<{ runId: string }>;
}

/** Asks for the parameters, starts the workflow, and goes to its graph. */
export function StartButton({ workflow, identity, variant, start }: Props): ReactNode {
  const router = useRouter();
  const last = useRef(newDraft(""));
  const starting = useMutation({
    mutationFn(parameters: ParameterValues) {
      // The same request again, after a lost answer, starts nothing new.
      const request = JSON.stringify([identity, parameters]);
      if (last.current.text !== request) last.current = newDraft(request);
      return start({ parameters, idempotencyKey: last.current.idempotencyKey });
    },
    onSuccess: ({ runId }) => router.push(`/runs/${runId}`),
  });
  const declared = workflow?.parameters ?? {};
  return (
    <ParametersDialog
      trigger={
        <Button variant={variant} icon={<Play className="size-3.5" />} disabled={!workflow} busy={starting.isSuccess}>
          Start…
        </Button>
      }
      title={`Start ${oneLine(workflow?.name ?? "", 60)}`}
      lead={Object.keys(declared).length > 0 ? undefined : "It takes no parameters. Its first stages begin at once."}
      declared={declared}
      action="Start"
      onSubmit={starting.mutateAsync}
    />
  );
}
