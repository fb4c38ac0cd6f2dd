import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Check, X } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPCClient } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { Button, ButtonLink } from "@/components/ui/button";
import { Field, ReasonField, takeFocus } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import type { EffectView } from "@/server/api/effect-views";
import { oneLine } from "@/server/base/visible";

/** The two answers, or once there is one, what it was. */
export function SettleForm({
  effect,
  onSettled,
}: {
  effect: EffectView;
  onSettled?(happened: boolean): void;
}): ReactNode {
  const client = useTRPCClient();
  const queries = useQueryClient();
  const [happened, setHappened] = useState<boolean>();
  const [reason, setReason] = useState("");
  const [resultText, setResultText] = useState("");
  const result = happened ? parsed(resultText) : { value: undefined };
  const settle = useMutation({
    mutationFn: () =>
      client.effects.settle.mutate({ id: effect.id, happened: happened === true, reason, result: result?.value }),
    onSuccess: () => onSettled?.(happened === true),
    onSettled: () => queries.invalidateQueries(),
  });
  const canSettle = useCan("reviewer");
  const failure = settle.error && <Notice tone="bad">{explain(settle.error)}</Notice>;
  if (!effect.needsPerson) return failure || <Settled effect={effect} justNow={settle.isSuccess} />;
  if (!canSettle) return <Notice tone="neutral">A reviewer says whether it happened.</Notice>;

  const isReady = reason.trim() !== "" && result !== undefined;
  const choice = (value: boolean, label: string, meaning: string): ReactNode => (
    <div className="panel grid content-between gap-2 p-3">
      <p className="text-sm text-muted">{meaning}</p>
      <Button icon={value ? <Check /> : <X />} data-key={value ? "a" : "d"} onClick={() => setHappened(value)}>
        {label}…
      </Button>
    </div>
  );
  return (
    <Section title="Your answer" note="It is given once, and goes on the receipt under your name.">
      {happened === undefined ? (
        <div className="grid grid-cols-1 gap-3 sm:grid-cols-2">
          {choice(true, "It happened", "You found it in the service. It counts as done.")}
          {choice(
            false,
            "It did not happen",
            `You are sure that it is not there.${effect.run === "waits" ? " The agent may make the call again." : ""}`,
          )}
        </div>
      ) : (
        <form
          className="panel grid grid-cols-1 gap-3 p-3"
          onSubmit={(event) => {
            event.preventDefault();
            if (isReady && !settle.isPending) settle.mutate();
          }}
        >
          <ReasonField label="How do you know?" value={reason} onChange={(event) => setReason(event.target.value)} />
          {happened && effect.undo?.needsResult && effect.result === null && (
            <Field
              label="Its result, as JSON (optional)"
              hint={
                result
                  ? `A rollback needs it to call ${oneLine(effect.undo.tool)}.`
                  : 'This is not JSON. Write it like {"id": "inv_1"}.'
              }
              aria-invalid={!result}
              value={resultText}
              onChange={(event) => setResultText(event.target.value)}
            />
          )}
          {failure}
          <div className="flex flex-wrap gap-2">
            <Button
              type="submit"
              variant={happened ? "primary" : "danger"}
              icon={happened ? <Check /> : <X />}
              busy={settle.isPending}
              disabled={!isReady}
            >
              {happened ? "Record that it happened" : "Record that it did not happen"}
            </Button>
            <Button
              variant="quiet"
              data-key="escape"
              disabled={settle.isPending}
              onClick={() => setHappened(undefined)}
            >
              Back
            </Button>
          </div>
        </form>
      )}
    </Section>
  );
}

/** Undefined when the text is not JSON. */
function parsed(text: string): { value: unknown } | undefined {
  try {
    return { value: text.trim() === "" ? undefined : JSON.parse(text) };
  } catch {
    return undefined;
  }
}

function Settled({ effect, justNow }: { effect: EffectView; justNow: boolean }): ReactNode {
  const { runId, run, state, settledBy } = effect;
  const who = settledBy ? `${oneLine(settledBy)} says` : "The service showed";
  const words =
    state === "verified" || state === "failed"
      ? `${who} that it ${state === "verified" ? "took" : "did not take"} place.`
      : "Belay is still finding out what became of it.";
  const onward = (
    <ButtonLink href={`/runs/${runId}${run === "finished" ? "/receipt" : ""}`}>
      {run === "finished" ? "Read the receipt" : "Follow the run"}
    </ButtonLink>
  );
  return (
    <div ref={justNow ? takeFocus : undefined} tabIndex={-1} className="outline-none">
      <Notice tone="neutral" action={onward}>
        {words}
      </Notice>
    </div>
  );
}
