import { useQuery } from "@tanstack/react-query";
import { Lightbulb } from "lucide-react";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { VersionDiff } from "@/components/diff/version-diff";
import { Button, ButtonLink } from "@/components/ui/button";
import { Disclosure } from "@/components/ui/disclosure";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { Code, Verbatim } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import { ReplayRows } from "./replay-rows";
import type { SavedPolicy, Suggestion } from "./shapes";

interface Props {
  saved: SavedPolicy;
  /** The control that puts a text into the editor. */
  offer(text: string): ReactNode;
}

/** The project's tab, which the inbox links to, has those of every level. */
export function Suggestions({ saved, offer }: Props): ReactNode {
  const { data, error, refetch } = useQuery(useTRPC().policies.suggestions.queryOptions({}));
  const items = data?.items.filter(({ level }) => saved.level === "project" || level === saved.level) ?? [];
  if (error && !data) {
    return (
      <Notice tone="warn" action={<Button onClick={() => refetch()}>Try again</Button>}>
        Could not load the suggestions. {explain(error)}
      </Notice>
    );
  }
  if (items.length === 0) return null;
  return (
    <Section title="Suggestions" count={items.length}>
      <div className="panel divide-y">
        {items.map((each) => (
          <SuggestionRow
            key={JSON.stringify([each.rule, each.tool, each.contract])}
            suggestion={each}
            saved={saved}
            offer={offer}
          />
        ))}
      </div>
    </Section>
  );
}

function SuggestionRow({ suggestion, saved, offer }: Props & { suggestion: Suggestion }): ReactNode {
  const { rule, tool, approvals, level, contract, change, unbounded, draft, replay } = suggestion;
  const text = level === saved.level && draft?.basedOn === saved.version ? draft.text : undefined;
  const summary = (
    <>
      <Lightbulb className="text-accent" />
      <span className="min-w-0">
        <Code text={rule} className="font-medium" /> held {approvals} calls of <Code text={tool} />, and each was
        approved.
      </span>
    </>
  );
  return (
    <Disclosure summary={summary}>
      {text === undefined ? <Verbatim text={change} /> : <VersionDiff before={saved.text} after={text} />}
      {unbounded.length > 0 && (
        <p className="px-3 py-2 text-sm">
          This allows any value of <Code text={unbounded.join(", ")} />.
        </p>
      )}
      <ReplayRows replay={replay} />
      <div className="flex items-center justify-end p-2 text-sm text-muted empty:hidden">
        {text !== undefined && offer(text)}
        {contract !== null && (
          <p className="grow px-1">Make this change under “policy” in the contract {oneLine(contract)}.</p>
        )}
        {level === "organisation" && saved.level !== level && (
          <ButtonLink href="/policy?tab=organisation">Open the organisation’s policy</ButtonLink>
        )}
      </div>
    </Disclosure>
  );
}
