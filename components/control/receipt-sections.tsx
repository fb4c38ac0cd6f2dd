import { Gauge, GitFork, MessageSquare } from "lucide-react";
import type { ReactNode } from "react";
import { ListSection } from "@/components/receipt/list-section";
import { Item } from "@/components/ui/item";
import { Code, Prose } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import { inheritedStanding, type ControlRecord } from "@/server/receipt/control";
import { gistOf } from "@/server/run/calls";

export function ControlSections({ receipt }: { receipt: ControlRecord }): ReactNode {
  const { inheritedEffects, messages, raises } = receipt;
  return (
    <>
      {inheritedEffects && (
        <ListSection title="Inherited effects" note="This run did not send these." none="None.">
          {inheritedEffects.map((effect) => (
            <Item key={effect.id} icon={<GitFork className="text-muted" />}>
              <p>
                <Code text={effect.tool} className="mr-1 text-muted" /> <Code text={gistOf(effect.tool, effect.args)} />
              </p>
              <Prose text={inheritedStanding(effect)} className="text-muted" />
            </Item>
          ))}
        </ListSection>
      )}
      {messages && (
        <ListSection title="Messages" none="None.">
          {messages.map(({ by, text, read }, index) => (
            <Item key={index} icon={<MessageSquare className={read ? "text-muted" : "text-warn"} />}>
              <Prose text={text} />
              <Prose text={`From ${oneLine(by)}.${read ? "" : " The agent never read it."}`} className="text-muted" />
            </Item>
          ))}
        </ListSection>
      )}
      {raises && (
        <ListSection title="Raised budgets" none="None.">
          {raises.map(({ by, budget, from, to }, index) => (
            <Item key={index} icon={<Gauge className="text-muted" />}>
              <Prose text={`${oneLine(by)} raised ${budget} from ${from} to ${to}.`} />
            </Item>
          ))}
        </ListSection>
      )}
    </>
  );
}
