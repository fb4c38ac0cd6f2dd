import { useQuery, useQueryClient } from "@tanstack/react-query";
import { Archive, BookMarked, CircleCheck, PencilLine, Trash2 } from "lucide-react";
import Link from "next/link";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { ForRole } from "@/components/access/for-role";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import type { Outputs } from "@/components/api/outputs";
import { VersionDiff } from "@/components/diff/version-diff";
import { Badge, StatusText, type Status } from "@/components/ui/badge";
import { Button, ButtonLink } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { Disclosure } from "@/components/ui/disclosure";
import { FirstFew } from "@/components/ui/first-few";
import { Notice } from "@/components/ui/notice";
import { Facts, Section, WithAside } from "@/components/ui/page";
import { SavedBy } from "@/components/ui/saved-by";
import { Empty, Loaded } from "@/components/ui/states";
import { Code, Prose } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import type { DocumentStatus } from "@/server/project/document";
import { DocumentForm } from "./document-form";
import { Heading, ROW, type PageProps } from "./pieces";
import { hrefOf } from "./places";
import { Supersede } from "./supersede";

type Document = Outputs["documents"]["get"];

const STATUS: Record<DocumentStatus, Status> = {
  current: { label: "Current", tone: "good", icon: CircleCheck },
  draft: { label: "Draft", tone: "warn", icon: PencilLine },
  superseded: { label: "Superseded", tone: "neutral", icon: Archive },
};

export function DocumentList(): ReactNode {
  const documents = useQuery(useTRPC().documents.list.queryOptions());
  return (
    <Loaded query={documents} what="the documents">
      {({ items }) =>
        items.length === 0 ? (
          <Empty icon={BookMarked} title="The project has no documents">
            Write down a rule, a design or a runbook here, or save a file with <Code text="belay docs save FILE" />.
            Agents see the titles, and read what they need.
          </Empty>
        ) : (
          <ul aria-label="Documents" className="panel divide-y">
            {items
              .toSorted((a, b) => Number(a.status === "superseded") - Number(b.status === "superseded"))
              .map(({ name, title, version, status, owner, currentVersion, supersededBy }) => (
                <li key={name}>
                  <Link
                    href={hrefOf({ name, version: status === "draft" ? version : null })}
                    prefetch={false}
                    className={ROW}
                  >
                    <span className="flex flex-wrap items-center gap-2">
                      <span className="min-w-0 font-medium">{oneLine(title)}</span> <Badge {...STATUS[status]} />
                    </span>
                    <span className="mt-0.5 block text-sm text-muted">
                      <Code text={name} />, version {version}, owned by {oneLine(owner)}.
                      {status === "draft" && currentVersion !== null && ` Agents get version ${currentVersion}.`}
                      {supersededBy && ` Superseded by ${supersededBy}.`}
                    </span>
                  </Link>
                </li>
              ))}
          </ul>
        )
      }
    </Loaded>
  );
}

export function DocumentPage({ name, version, isEditing }: PageProps): ReactNode {
  const document = useQuery(useTRPC().documents.get.queryOptions({ name, version }));
  return (
    <Loaded query={document} what="the document">
      {(data) => (isEditing ? <DocumentForm key={data.name} original={data} /> : <Shown document={data} />)}
    </Loaded>
  );
}

function Shown({ document }: { document: Document }): ReactNode {
  const [trpc, client, cache, router] = [useTRPC(), useTRPCClient(), useQueryClient(), useRouter()];
  const { name, title, version, status, owner, body, versions, currentVersion, savedBy, savedAt } = document;
  const remove = async (): Promise<void> => {
    await client.documents.remove.mutate({ name });
    await cache.invalidateQueries({ ...trpc.documents.pathFilter(), refetchType: "none" });
    router.push(hrefOf({}));
  };
  const aside = (
    <>
      <Facts
        rows={{
          Status: <Badge {...STATUS[status]} />,
          Name: <Code text={name} />,
          Version: version,
          Owner: oneLine(owner),
          "Saved by": <SavedBy name={savedBy} at={savedAt} />,
        }}
      />
      <Section title="Versions" count={versions.length}>
        <div className="panel divide-y">
          <FirstFew items={versions} noun="version">
            {(each) => (
              <Link
                key={each.version}
                href={hrefOf({ name, version: each.version })}
                prefetch={false}
                aria-current={each.version === version ? "page" : undefined}
                className="flex justify-between gap-2 px-3 py-2 -outline-offset-2 hover:bg-wash/60 aria-[current]:font-semibold"
              >
                Version {each.version} <StatusText {...STATUS[each.status]} />
              </Link>
            )}
          </FirstFew>
        </div>
      </Section>
    </>
  );
  return (
    <>
      <Heading back={{ href: hrefOf({}), label: "Documents" }} title={title}>
        <ForRole needs="author">
          <ButtonLink href={hrefOf({ name, version, edit: 1 })}>Edit</ButtonLink>
          {currentVersion !== null && <Supersede name={name} />}
          <Confirm
            trigger={<Button variant="quiet" aria-label={`Remove ${name}`} icon={<Trash2 />} />}
            title={`Remove ${name}?`}
            lead="All its versions are deleted. To keep its history, supersede it instead."
            action="Remove"
            onConfirm={remove}
          />
        </ForRole>
      </Heading>
      <WithAside aside={aside}>
        {status !== "current" && <NotServed document={document} />}
        <article aria-label="Text" className="panel px-4 py-3">
          <Prose text={body} />
        </article>
        {version > 1 && (
          <div className="panel">
            <Disclosure summary={`Changes since version ${version - 1}`}>
              <Changes document={document} />
            </Disclosure>
          </div>
        )}
      </WithAside>
    </>
  );
}

function NotServed({ document: { name, status, currentVersion, versions } }: { document: Document }): ReactNode {
  const successor = versions[0]?.supersededBy;
  const next =
    currentVersion !== null
      ? { name, label: `Open version ${currentVersion}` }
      : successor && { name: successor, label: "Open its successor" };
  return (
    <Notice tone="warn" action={next && <ButtonLink href={hrefOf({ name: next.name })}>{next.label}</ButtonLink>}>
      This version is {status === "draft" ? "a draft" : `superseded${successor ? ` by ${successor}` : ""}`}, so no agent
      gets it.
    </Notice>
  );
}

function Changes({ document: { name, version, body } }: { document: Document }): ReactNode {
  const before = useQuery(useTRPC().documents.get.queryOptions({ name, version: version - 1 }));
  return (
    <Loaded query={before} what="the version before" rows={1}>
      {(data) => <VersionDiff before={data.body} after={body} />}
    </Loaded>
  );
}
