import { Bookmark, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { SentenceItem } from "@/components/approvals/sentences";
import { ReceiptChildren } from "@/components/children/receipt-children";
import { ClauseList } from "@/components/contract/clause-list";
import { Family } from "@/components/control/family";
import { ControlSections } from "@/components/control/receipt-sections";
import { DeliverySection } from "@/components/delivery/delivery-section";
import { EffectsSection } from "@/components/effects/effects-section";
import { GivenSection } from "@/components/parameters/given-section";
import { PlanSection } from "@/components/plan/plan-section";
import { CommentedDiff } from "@/components/review/commented-diff";
import { CommentsSection } from "@/components/review/comments-section";
import { useReviewing } from "@/components/review/review-context";
import { Item } from "@/components/ui/item";
import { Section, WithAside } from "@/components/ui/page";
import { Prose } from "@/components/ui/text";
import { ReceiptStages } from "@/components/workflow/receipt-stages";
import type { Receipt } from "@/server/receipt/receipt";
import { ApprovalItem } from "./approval-item";
import { BestAttempt } from "./best-attempt";
import { ClaimSources } from "./claim-sources";
import { RequestedChanges } from "./comments";
import { EvidenceSections, NotVerifiedSection } from "./evidence-sections";
import { ListSection } from "./list-section";
import { CostSection, RecordSection } from "./record-sections";
import { SignatureSection } from "./signature-section";

export function ReceiptBody({ receipt }: { receipt: Receipt }): ReactNode {
  const { changed } = receipt;
  const held = receipt.clauses.filter(({ section }) => section === "agent");
  return (
    <WithAside aside={<Record receipt={receipt} />}>
      <NotVerifiedSection receipt={receipt} />
      <DeliverySection receipt={receipt} />
      {!receipt.parent && !receipt.stages && <BestAttempt receipt={receipt} />}
      <ReceiptChildren receipt={receipt} />
      <GivenSection parameters={receipt.parameters} origin={receipt.origin} />
      <RequestedChanges receipt={receipt} />
      {receipt.stages ? <ReceiptStages receipt={receipt} /> : <EvidenceSections receipt={receipt} />}
      <EffectsSection receipt={receipt} />
      <ControlSections receipt={receipt} />
      <ListSection title="Risks" none="None found.">
        {receipt.risks.map(({ text }, index) => (
          <Item key={index} icon={<TriangleAlert className="text-warn" />}>
            <Prose text={text} />
            <ClaimSources section="risks" claim={text} />
          </Item>
        ))}
      </ListSection>
      <Section title="Changed" count={changed.length} note={changed.length === 0 && "No file."}>
        {changed.length > 0 && <CommentedDiff />}
      </Section>
      <CommentsSection />
      {(receipt.model ?? receipt.agent) && (
        <ListSection
          title="Decisions"
          note="In the agent's own words. Nothing checks them."
          none="The agent recorded none."
        >
          {receipt.decisions.map(({ text, reason }, index) => (
            <Item key={index} icon={<Bookmark className="text-muted" />}>
              <Prose text={text} />
              {reason && <Prose text={reason} className="text-muted" />}
              <ClaimSources section="decisions" claim={text} />
            </Item>
          ))}
        </ListSection>
      )}
      <PlanSection plan={receipt.plan} />
      <ListSection title="Approval required" none="No call was held.">
        {[
          ...receipt.approvalRequired.map((sentence) => <SentenceItem key={sentence.text} sentence={sentence} />),
          ...receipt.approvals.map((approval) => (
            <ApprovalItem key={approval.id} approval={approval}>
              <ClaimSources section="approvals" claim={approval.id} />
            </ApprovalItem>
          )),
        ]}
      </ListSection>
      {held.length > 0 && <ClauseList title="What held the agent" clauses={held} />}
      <SignatureSection receipt={receipt} />
    </WithAside>
  );
}

function Record({ receipt }: { receipt: Receipt }): ReactNode {
  const { time } = useReviewing();
  return (
    <>
      <Section title="Objective">
        <Prose text={receipt.objective} />
      </Section>
      <CostSection receipt={receipt} reviewedMs={time.activeMs} />
      <Family runId={receipt.runId} parent={receipt.forkOf} isFollowUp={Boolean(receipt.followUpOf)} />
      <RecordSection receipt={receipt} />
    </>
  );
}
