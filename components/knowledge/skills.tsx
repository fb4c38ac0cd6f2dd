import { useQuery, useQueryClient } from "@tanstack/react-query";
import { Sparkles, Trash2 } from "lucide-react";
import Link from "next/link";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { ForRole } from "@/components/access/for-role";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import type { Outputs } from "@/components/api/outputs";
import { Button, ButtonLink } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { Disclosure } from "@/components/ui/disclosure";
import { Facts, Section, WithAside } from "@/components/ui/page";
import { SavedBy } from "@/components/ui/saved-by";
import { Empty, Loaded } from "@/components/ui/states";
import { Code, Output, Prose, Verbatim } from "@/components/ui/text";
import { SKILL_FILE, type SkillFile } from "@/server/project/skill";
import { decodeText } from "@/server/project/text";
import { Heading, ROW, type PageProps } from "./pieces";
import { hrefOf } from "./places";
import { SkillForm } from "./skill-form";

const LIST = hrefOf({ tab: "skills" });

export function SkillList(): ReactNode {
  const skills = useQuery(useTRPC().skills.list.queryOptions());
  return (
    <Loaded query={skills} what="the skills">
      {({ items }) =>
        items.length === 0 ? (
          <Empty icon={Sparkles} title="The project has no skills">
            Write a SKILL.md here, or add a skill’s folder with <Code text="belay skills add FOLDER" />. A repository’s
            own skills need no adding, and are listed under Map.
          </Empty>
        ) : (
          <ul aria-label="Skills" className="panel divide-y">
            {items.map(({ name, version, description }) => (
              <li key={name}>
                <Link href={hrefOf({ tab: "skills", name })} prefetch={false} className={ROW}>
                  <code className="text-sm font-semibold">{name}</code>{" "}
                  <span className="ml-1 text-xs text-muted">version {version}</span>
                  <Prose text={description} className="mt-0.5 line-clamp-2 text-sm text-muted" />
                </Link>
              </li>
            ))}
          </ul>
        )
      }
    </Loaded>
  );
}

export function SkillPage({ name, isEditing }: PageProps): ReactNode {
  const skill = useQuery(useTRPC().skills.get.queryOptions({ name }));
  return (
    <Loaded query={skill} what="the skill">
      {(data) => (isEditing ? <SkillForm key={data.name} original={data} /> : <Shown skill={data} />)}
    </Loaded>
  );
}

function Shown({ skill }: { skill: Outputs["skills"]["get"] }): ReactNode {
  const [trpc, client, cache, router] = [useTRPC(), useTRPCClient(), useQueryClient(), useRouter()];
  const { name, version, text, files, savedBy, savedAt } = skill;
  const remove = async (): Promise<void> => {
    await client.skills.remove.mutate({ name });
    await cache.invalidateQueries({ ...trpc.skills.pathFilter(), refetchType: "none" });
    router.push(LIST);
  };
  return (
    <>
      <Heading back={{ href: LIST, label: "Skills" }} title={name}>
        <ForRole needs="author">
          <ButtonLink href={hrefOf({ tab: "skills", name, edit: 1 })}>Edit</ButtonLink>
          <Confirm
            trigger={<Button variant="quiet" aria-label={`Remove ${name}`} icon={<Trash2 />} />}
            title={`Remove ${name}?`}
            lead="All its versions and files are deleted, and no agent can use it any more."
            action="Remove"
            onConfirm={remove}
          />
        </ForRole>
      </Heading>
      <WithAside aside={<Facts rows={{ Version: version, "Saved by": <SavedBy name={savedBy} at={savedAt} /> }} />}>
        <Section title={SKILL_FILE}>
          <div className="panel overflow-clip">
            <Verbatim text={text.trim()} />
          </div>
        </Section>
        {files.length > 0 && (
          <Section title="Files" count={files.length}>
            <div className="panel divide-y">
              {files.map((file) => (
                <Disclosure key={file.path} summary={<Code text={file.path} />}>
                  <Content file={file} />
                </Disclosure>
              ))}
            </div>
          </Section>
        )}
      </WithAside>
    </>
  );
}

function Content({ file }: { file: SkillFile }): ReactNode {
  const decoded = decodeText(Uint8Array.from(atob(file.base64), (character) => character.charCodeAt(0)));
  return decoded ? <Output text={decoded.text} /> : <p className="px-3 py-2 text-sm text-muted">A binary file.</p>;
}
