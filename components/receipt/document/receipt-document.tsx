import { clsx } from "clsx";
import { Bookmark, CircleQuestionMark, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { SentenceItem } from "@/components/approvals/sentences";
import { ClauseList } from "@/components/contract/clause-list";
import { ControlSections } from "@/components/control/receipt-sections";
import { ChangeName } from "@/components/diff/patch-view";
import { EffectRow } from "@/components/effects/effects-section";
import { RulingRow } from "@/components/evidence/ruling-row";
import { GivenSection } from "@/components/parameters/given-section";
import { PlanSection } from "@/components/plan/plan-section";
import { Item } from "@/components/ui/item";
import { Section } from "@/components/ui/page";
import { REVIEW, VERDICT } from "@/components/ui/statuses";
import { Code, Prose, Verbatim } from "@/components/ui/text";
import { TONE_SURFACE, TONE_TEXT } from "@/components/ui/tone";
import { ReceiptStages } from "@/components/workflow/receipt-stages";
import { oneLine } from "@/server/base/visible";
import { describeChild, inRankOrder } from "@/server/receipt/children";
import { dialSentences } from "@/server/receipt/dial";
import type { Receipt } from "@/server/receipt/receipt";
import { ApprovalItem } from "../approval-item";
import { Comments, RequestedChanges } from "../comments";
import { ListSection } from "../list-section";
import { CostSection, RecordSection, utcMinute } from "../record-sections";
import { meaningOf } from "../verdict-meaning";
import { CheckAccount } from "./check-account";

/** A whole receipt with nothing to open and nothing to follow, for paper and for a read-only link. It asks for no data. */
export function ReceiptDocument({ receipt, children }: { receipt: Receipt; children?: ReactNode }): ReactNode {
  const held = receipt.clauses.filter(({ section }) => section === "agent");
  const family = receipt.stages ? [] : inRankOrder(receipt);
  const checks = (isPassed: boolean): ReactNode[] =>
    receipt.checks
      .filter(({ status }) => (status === "passed") === isPassed)
      .map((check) => <CheckAccount key={check.name} check={check} />);
  return (
    <article className="space-y-6">
      <header>
        <p className="text-sm text-muted">
          Receipt of <Code text={receipt.runId} />, finished {utcMinute(receipt.finishedAt)}
        </p>
        <h1 className="mt-1 text-xl font-semibold tracking-tight">{oneLine(receipt.name)}</h1>
      </header>
      <Verdict receipt={receipt} />
      <ListSection title="Not verified" none="Nothing.">
        {receipt.notVerified.map(({ name, reason }, index) => (
          <Item key={index} icon={<CircleQuestionMark className="text-warn" />}>
            <Prose text={name} className="font-medium" />
            <Prose text={reason} className="text-muted" />
          </Item>
        ))}
      </ListSection>
      <Section title="Objective">
        <Prose text={receipt.objective} className="text-sm" />
      </Section>
      <GivenSection parameters={receipt.parameters} origin={receipt.origin} />
      <RequestedChanges receipt={receipt} />
      {checks(false).length > 0 && (
        <ListSection title="Checks that did not pass" none="">
          {checks(false)}
        </ListSection>
      )}
      {receipt.stages ? (
        <ReceiptStages receipt={receipt} />
      ) : (
        <ListSection title="Verified" none="Nothing. No check passed on the result.">
          {checks(true)}
        </ListSection>
      )}
      {receipt.judged.length > 0 && (
        <ListSection title="Judged" note="Opinions, not enforced by code." none="">
          {receipt.judged.map((ruling, index) => (
            <RulingRow key={index} section={ruling.section} sentence={ruling.sentence} ruling={ruling} />
          ))}
        </ListSection>
      )}
      {receipt.effects.length > 0 && (
        <ListSection title="Effects" note="Sent outside the workspace." none="">
          {receipt.effects.map((effect) => (
            <EffectRow key={effect.id} {...effect} isLinked={false} />
          ))}
        </ListSection>
      )}
      <ControlSections receipt={receipt} />
      <ListSection title="Risks" none="None found.">
        {receipt.risks.map(({ text }, index) => (
          <Item key={index} icon={<TriangleAlert className="text-warn" />}>
            <Prose text={text} />
          </Item>
        ))}
      </ListSection>
      <ListSection title="Changed" none="No file.">
        {receipt.changed.map((change) => (
          <p key={change.path} className="px-3 py-1">
            <ChangeName {...change} />
          </p>
        ))}
      </ListSection>
      {family.length > 0 && (
        <ListSection
          title={receipt.bestOf ? "Candidates" : "Subagents"}
          note={oneLine(receipt.bestOf?.reason ?? "")}
          none=""
        >
          {family.map((child) => (
            <p key={child.runId} className="px-3 py-2 text-sm">
              {oneLine(child.label)} <span className="block text-muted">{describeChild(child)}</span>
            </p>
          ))}
        </ListSection>
      )}
      <ListSection title="Decisions" note="In the agent's own words. Nothing checks them." none="None recorded.">
        {receipt.decisions.map(({ text, reason }, index) => (
          <Item key={index} icon={<Bookmark className="text-muted" />}>
            <Prose text={text} />
            {reason && <Prose text={reason} className="text-muted" />}
          </Item>
        ))}
      </ListSection>
      <PlanSection plan={receipt.plan} />
      <ListSection title="Approval required" none="No call was held.">
        {[
          ...receipt.approvalRequired.map((sentence) => <SentenceItem key={sentence.text} sentence={sentence} />),
          ...receipt.approvals.map((approval) => <ApprovalItem key={approval.id} approval={approval} />),
        ]}
      </ListSection>
      {held.length > 0 && <ClauseList title="What held the agent" clauses={held} />}
      <div className="grid break-inside-avoid grid-cols-1 gap-6 sm:grid-cols-[2fr_3fr]">
        <CostSection receipt={receipt} />
        <RecordSection receipt={receipt} isDocument />
      </div>
      {children}
    </article>
  );
}

function Verdict({ receipt }: { receipt: Receipt }): ReactNode {
  const { label, tone, icon: Icon } = VERDICT[receipt.verdict];
  const { stop, review, rollbackOf, parent } = receipt;
  return (
    <section aria-label="Verdict" className={clsx("overflow-clip rounded-lg border text-sm", TONE_SURFACE[tone])}>
      <div className="flex gap-3 p-4">
        <Icon className={clsx("size-7", TONE_TEXT[tone])} />
        <div className="min-w-0">
          <h2 className={clsx("text-lg font-semibold tracking-tight", tone !== "neutral" && TONE_TEXT[tone])}>
            {label}
          </h2>
          <p>{meaningOf(receipt)}</p>
          {stop && <Prose text={stop.detail} />}
        </div>
      </div>
      {stop?.stderr?.length ? <Verbatim text={stop.stderr.join("\n")} /> : null}
      {!rollbackOf && !receipt.trial && !receipt.attested?.forDelivery && (!parent || review) && (
        <div className="space-y-1 border-t bg-panel px-4 py-3">
          <p className="font-medium">
            {review
              ? `${REVIEW[review.decision].label} by ${oneLine(review.by)}, ${utcMinute(review.at)}`
              : "Nobody has reviewed this result yet."}
          </p>
          {review?.reason && <Prose text={review.reason} />}
          {review && dialSentences(review).map((sentence) => <Prose key={sentence} text={sentence} />)}
          {review?.comments && <Comments comments={review.comments} />}
          {review?.delivery && (
            <p className="text-muted">
              Delivered as <Code text={review.delivery.branch} />
            </p>
          )}
        </div>
      )}
    </section>
  );
}
