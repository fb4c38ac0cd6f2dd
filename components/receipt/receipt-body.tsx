import { Bookmark, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { SentenceItem } from "@/components/approvals/sentences";
import { ReceiptChildren } from "@/components/children/receipt-children";
import { ClauseList } from "@/components/contract/clause-list";
import { Family } from "@/components/control/family";
import { ControlSections } from "@/components/control/receipt-sections";
import { RunDiff } from "@/components/diff/run-diff";
import { EffectsSection } from "@/components/effects/effects-section";
import { PlanSection } from "@/components/plan/plan-section";
import { baseFacts, makerFacts, tokensOf } from "@/components/run/run-aside";
import { Item } from "@/components/ui/item";
import { Facts, Section, WithAside } from "@/components/ui/page";
import { APPROVAL } from "@/components/ui/statuses";
import { Code, Hash, Prose } from "@/components/ui/text";
import { TimeAgo } from "@/components/ui/time";
import { TONE_TEXT } from "@/components/ui/tone";
import { oneLine } from "@/server/base/visible";
import { counted, formatDuration, formatSpend } from "@/server/receipt/figures";
import { describeUse } from "@/server/receipt/proxy";
import type { Receipt, ReceiptApproval } from "@/server/receipt/receipt";
import { gistOf } from "@/server/run/calls";
import { BestAttempt } from "./best-attempt";
import { Comments } from "./comments";
import { EvidenceSections } from "./evidence-sections";
import { ListSection } from "./list-section";
import { SignatureSection } from "./signature-section";

export function ReceiptBody({ receipt }: { receipt: Receipt }): ReactNode {
  const { changed } = receipt;
  const held = receipt.clauses.filter(({ section }) => section === "agent");
  return (
    <WithAside aside={<Record receipt={receipt} />}>
      {!receipt.parent && <BestAttempt receipt={receipt} />}
      <ReceiptChildren receipt={receipt} />
      {receipt.followUpOf && (
        <Section
          title="Requested changes"
          note={`By ${oneLine(receipt.followUpOf.by)}. No check says whether they were made.`}
        >
          <Comments comments={receipt.followUpOf.comments} />
        </Section>
      )}
      <EvidenceSections receipt={receipt} />
      <EffectsSection receipt={receipt} />
      <ControlSections receipt={receipt} />
      <ListSection title="Risks" none="None found.">
        {receipt.risks.map(({ text }, index) => (
          <Item key={index} icon={<TriangleAlert className="text-warn" />}>
            <Prose text={text} />
          </Item>
        ))}
      </ListSection>
      <Section title="Changed" count={changed.length} note={changed.length === 0 && "No file."}>
        {changed.length > 0 && <RunDiff runId={receipt.runId} tree={receipt.resultTree} />}
      </Section>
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
            </Item>
          ))}
        </ListSection>
      )}
      <PlanSection plan={receipt.plan} />
      <ListSection title="Approval required" none="No call was held.">
        {[
          ...receipt.approvalRequired.map((sentence) => <SentenceItem key={sentence.text} sentence={sentence} />),
          ...receipt.approvals.map((approval) => <ApprovalItem key={approval.id} {...approval} />),
        ]}
      </ListSection>
      {held.length > 0 && <ClauseList title="What held the agent" clauses={held} />}
      <SignatureSection receipt={receipt} />
    </WithAside>
  );
}

function ApprovalItem({ tool, args, decision, by, reason }: ReceiptApproval): ReactNode {
  const { label, tone, icon: Icon } = APPROVAL[decision];
  return (
    <Item icon={<Icon className={TONE_TEXT[tone]} />}>
      <p>
        <Code text={tool} className="mr-1 text-muted" /> <Code text={gistOf(tool, args)} />
      </p>
      <Prose text={`${label}${by ? ` by ${oneLine(by)}` : ""}${reason ? `: ${reason}` : ""}`} className="text-muted" />
    </Item>
  );
}

function Record({ receipt }: { receipt: Receipt }): ReactNode {
  const { cost, sandbox, attested, journalHead, supersedes } = receipt;
  return (
    <>
      <Section title="Objective">
        <Prose text={receipt.objective} />
      </Section>
      <Section title="Cost">
        <Facts
          rows={{
            Spend: formatSpend(cost),
            Tokens: tokensOf(cost),
            Models: receipt.models?.map((use) => (
              <p key={use.id} className="not-first:mt-1.5">
                <Code text={use.id} /> <span className="block text-muted">{describeUse(use)}</span>
              </p>
            )),
            Work: attested
              ? "Done elsewhere"
              : receipt.rollbackOf
                ? "No agent"
                : `${counted(receipt.attempts, "attempt")}, ${counted(receipt.turns, "turn")}`,
            Claims: !(receipt.model ?? receipt.agent) ? null : `${receipt.unsupportedClaims || "None"} unsupported`,
            Time: formatDuration(receipt.activeMs),
          }}
        />
      </Section>
      <Family runId={receipt.runId} parent={receipt.forkOf} isFollowUp={Boolean(receipt.followUpOf)} />
      <Section title="Record">
        <Facts
          rows={{
            ...baseFacts(receipt.base),
            Result: <Hash value={receipt.resultTree} />,
            Agent: receipt.agent?.name ?? (receipt.model && "Built in, so policy ruled on every call"),
            ...makerFacts(receipt),
            Sandbox: sandbox.isolated ? (sandbox.driver ?? "No command ran") : "None",
            Contract: `version ${receipt.contract.version}`,
            Journal: <Head {...journalHead} />,
            Replaces: supersedes && <Head {...supersedes} />,
            Finished: <TimeAgo at={receipt.finishedAt} />,
          }}
        />
      </Section>
    </>
  );
}

function Head({ hash, seq }: Receipt["journalHead"]): ReactNode {
  return (
    <>
      <Hash value={hash} /> <span className="text-muted">#{seq}</span>
    </>
  );
}
