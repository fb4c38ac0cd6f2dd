import { useInfiniteQuery } from "@tanstack/react-query";
import Link from "next/link";
import { useEffect, type ReactNode } from "react";
import { FormDialog } from "@/components/ui/form-dialog";
import { useCan } from "@/components/access/use-can";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import type { Outputs } from "@/components/api/outputs";
import { StatusText } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Disclosure } from "@/components/ui/disclosure";
import { ReasonField } from "@/components/ui/field";
import { MoreButton } from "@/components/ui/more-button";
import { Section } from "@/components/ui/page";
import { SavedBy } from "@/components/ui/saved-by";
import { Loaded } from "@/components/ui/states";
import { Prose } from "@/components/ui/text";
import { MAX_PROPOSER_SKILL_CHARACTERS } from "@/server/run/improvements";
import { PAGING } from "./detail";
import { MODEL_WRITTEN, type LoopView } from "./looks";
import { proposalHref } from "./places";

type Skills = Outputs["improvements"]["skills"];
type Revision = Skills["items"][number];

export function ProposerSkills({ loop: { projectId: project, suite, round, stage } }: { loop: LoopView }): ReactNode {
  const [client, canEdit] = [useTRPCClient(), useCan("lead")];
  const skills = useInfiniteQuery(useTRPC().improvements.skills.infiniteQueryOptions({ project, suite }, PAGING));
  const { refetch } = skills;
  // The proposer may have revised one with its last answer.
  useEffect(() => void refetch({ cancelRefetch: false }), [refetch, round, stage]);

  const editorOf = ({ name, text }: Skills["current"][number]): ReactNode => (
    <FormDialog
      trigger={<Button aria-label={`Revise the skill ${name}`}>Revise…</Button>}
      title={`Revise the skill ${name}`}
      lead="It guides every later proposal on this suite. An empty text removes it."
      action="Save"
      send={(form) =>
        client.improvements.saveSkill
          .mutate({ project, suite, name, text: String(form.get("text")) })
          .then(() => refetch())
      }
    >
      <ReasonField
        label="Text"
        name="text"
        required={false}
        rows={6}
        maxLength={MAX_PROPOSER_SKILL_CHARACTERS}
        defaultValue={text}
      />
    </FormDialog>
  );

  return (
    <Section title="The proposer’s skills" note="As they are now. They guide its proposals, and no run gets them.">
      <Loaded query={skills} what="the proposer’s skills" rows={1}>
        {({ pages }) => {
          const revisions = pages.flatMap(({ items }) => items);
          return (
            <div className="panel divide-y text-sm">
              {pages[0]?.current.length === 0 && <p className="px-4 py-2.5 text-muted">It has none.</p>}
              {pages[0]?.current.map((skill) => (
                <SkillRow key={skill.name} {...skill} {...revisions.find((each) => each.name === skill.name)}>
                  {canEdit && editorOf(skill)}
                </SkillRow>
              ))}
              {revisions.length > 0 && (
                <Disclosure summary={<span className="text-muted">Every revision</span>}>
                  {revisions.map((revision) => (
                    <SkillRow key={`${revision.name} ${revision.version}`} {...revision} />
                  ))}
                  <div className="pb-4 empty:hidden">
                    <MoreButton query={skills}>Show earlier ones</MoreButton>
                  </div>
                </Disclosure>
              )}
            </div>
          );
        }}
      </Loaded>
    </Section>
  );
}

function SkillRow({
  name,
  version,
  text,
  savedBy,
  savedAt,
  proposalId,
  children,
}: Skills["current"][number] & Partial<Revision> & { children?: ReactNode }): ReactNode {
  return (
    <div className="flex items-start gap-3 px-4 py-2.5">
      <div className="grid min-w-0 grow grid-cols-1 gap-0.5">
        <div className="flex flex-wrap items-center gap-x-2">
          <span className="font-medium">{name}</span>
          <span className="text-xs text-muted">{version === 0 ? "Belay’s own" : `version ${version}`}</span>
          {proposalId ? (
            <Link href={proposalHref(proposalId)} className="flex hover:underline">
              <StatusText {...MODEL_WRITTEN} />
            </Link>
          ) : (
            <SavedBy name={savedBy ?? null} at={savedAt ?? null} />
          )}
        </div>
        {text === "" ? <p className="text-muted">Removed.</p> : <Prose text={text} />}
      </div>
      {children}
    </div>
  );
}
