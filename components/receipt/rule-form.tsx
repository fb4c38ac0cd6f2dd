import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Check, X } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { Button } from "@/components/ui/button";
import { ReasonField, takeFocus } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";

/** A person's ruling on one sentence, named by its number. */
export function RuleForm({
  runId,
  sentence,
  ruled,
  mayRule,
}: {
  runId: string;
  sentence: number;
  ruled: boolean;
  mayRule: boolean;
}): ReactNode {
  const trpc = useTRPC();
  const queries = useQueryClient();
  const [decision, setDecision] = useState<"holds" | "rejected">();
  const [reason, setReason] = useState("");
  const rule = useMutation(
    trpc.rulings.rule.mutationOptions({
      onSettled: () => queries.invalidateQueries(trpc.runs.get.queryFilter({ runId })),
    }),
  );
  const choose = (chosen: typeof decision): void => {
    rule.reset();
    setReason("");
    setDecision(chosen);
  };
  const failure = rule.error && <Notice tone="bad">{explain(rule.error)}</Notice>;
  if (!mayRule) return failure && <div className="mt-2">{failure}</div>;

  if (!decision || rule.isSuccess) {
    return (
      <div className="mt-2 flex flex-wrap items-center gap-x-2 gap-y-1.5">
        <Button icon={<Check />} onClick={() => choose("holds")}>
          Holds…
        </Button>
        <Button icon={<X />} onClick={() => choose("rejected")}>
          Rejected…
        </Button>
        {rule.isSuccess ? (
          <output ref={takeFocus} tabIndex={-1} className="text-xs text-muted outline-none">
            Your ruling is recorded. The verdict is {rule.data.verdict}
            {rule.data.failedByCode && ": no ruling overturns what code found"}.
          </output>
        ) : (
          ruled && <span className="text-xs text-muted">A new ruling replaces this one.</span>
        )}
      </div>
    );
  }

  const holds = decision === "holds";
  return (
    <form
      className="mt-2 grid gap-2"
      onSubmit={(event) => {
        event.preventDefault();
        if (!rule.isPending) rule.mutate({ runId, sentence, decision, reason });
      }}
    >
      <ReasonField
        label={holds ? "Why it holds" : "Why you reject it"}
        value={reason}
        onChange={(event) => setReason(event.target.value)}
      />
      {failure}
      <div className="flex flex-wrap gap-2">
        <Button
          type="submit"
          variant={holds ? "primary" : "danger"}
          icon={holds ? <Check /> : <X />}
          busy={rule.isPending}
          disabled={reason.trim() === ""}
        >
          {holds ? "Rule that it holds" : "Reject the sentence"}
        </Button>
        <Button variant="quiet" disabled={rule.isPending} onClick={() => choose(undefined)}>
          Cancel
        </Button>
      </div>
    </form>
  );
}
