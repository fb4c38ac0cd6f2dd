import { Wallet } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { oneLine } from "@/server/base/visible";
import { capSentence } from "@/server/receipt/spend-sentences";
import type { EventOf } from "@/server/run/events";
import { Step, Titled } from "./step";

type SpendEvent = EventOf<"spend.released" | "spend.capped" | "caps.changed" | "budget.exhausted">;

export function SpendStep({ event }: { event: SpendEvent }): ReactNode {
  return (
    <Step icon={Wallet} tone={event.type === "caps.changed" ? undefined : "warn"}>
      <Titled {...wordsFor(event)} />
      {event.type === "spend.capped" && (
        <ButtonLink href="/projects" className="justify-self-start">
          Open the projects
        </ButtonLink>
      )}
    </Step>
  );
}

function wordsFor(event: SpendEvent): { title: string; text?: string } {
  switch (event.type) {
    case "spend.released":
      return {
        title: "A request with no reply may have been billed",
        text: "Its reservation counts as possibly spent.",
      };
    case "spend.capped":
      return { title: `The project's ${event.cap.period} cap is met`, text: capSentence(event.cap) };
    case "caps.changed":
      return { title: `${oneLine(event.by.name)} changed the project's caps` };
    case "budget.exhausted":
      return { title: "The usd budget has no room for another reply" };
  }
}
