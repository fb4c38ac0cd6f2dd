import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { RulingRow } from "@/components/evidence/ruling-row";
import { Loaded } from "@/components/ui/states";
import type { Receipt } from "@/server/receipt/receipt";
import { ListSection } from "./list-section";
import { RuleForm } from "./rule-form";

/** Every sentence of the contract. The rulings are the receipt's own, so they never disagree with its verdict. */
export function JudgedSection({ receipt, mayRule }: { receipt: Receipt; mayRule: boolean }): ReactNode {
  const { runId, judged } = receipt;
  const sentences = useQuery(useTRPC().rulings.list.queryOptions({ runId }, { staleTime: Infinity }));
  return (
    <Loaded query={sentences} what="the sentences" rows={1}>
      {({ items }) => (
        <ListSection
          title="Judged"
          note="Opinions, not enforced by code."
          none="The contract has no sentence to judge."
        >
          {items.map(({ number, section, sentence }) => {
            const ruling = judged.find((each) => each.section === section && each.sentence === sentence);
            return (
              <article key={number} data-sentence={sentence} aria-label={`Sentence ${number}`}>
                <RulingRow section={section} sentence={sentence} ruling={ruling}>
                  <RuleForm runId={runId} sentence={number} ruled={ruling !== undefined} mayRule={mayRule} />
                </RulingRow>
              </article>
            );
          })}
        </ListSection>
      )}
    </Loaded>
  );
}
