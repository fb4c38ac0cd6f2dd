import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC } from "@/components/api/client";
import { HowToCheck, Sent } from "@/components/effects/effect-screen";
import { SettleForm } from "@/components/effects/settle-form";
import { Prose } from "@/components/ui/text";
import type { EffectView } from "@/server/api/effect-views";
import type { BodyProps } from "./body";
import { Left, READ_ONCE, Shown } from "./shown";

export function EffectBody({ item: { id }, hasLeft, onShown, onDecided }: BodyProps): ReactNode {
  const query = useQuery(useTRPC().effects.get.queryOptions({ id }, READ_ONCE));
  const maySettle = useCan("reviewer");
  const onSettled = (agrees: boolean): void =>
    onDecided({ agrees, words: `You said that it ${agrees ? "happened" : "did not happen"}.` });
  return (
    <Shown query={query} onShown={onShown}>
      {(effect) => (
        <>
          {effect.detail && <Prose text={effect.detail} className="text-sm" />}
          <Sent effect={effect as EffectView} />
          <HowToCheck effect={effect as EffectView} />
          {hasLeft && <Left />}
          {/* A form that is being typed in stays. The server refuses its answer, and says who came first. */}
          <div className={hasLeft ? "not-has-[form]:hidden" : undefined}>
            {maySettle && <SettleForm effect={effect as EffectView} onSettled={onSettled} />}
          </div>
        </>
      )}
    </Shown>
  );
}
