import Link from "next/link";
import type { ReactNode } from "react";
import type { Outputs } from "@/components/api/outputs";
import { Disclosure } from "@/components/ui/disclosure";
import { FirstFew } from "@/components/ui/first-few";
import { Notice } from "@/components/ui/notice";
import { Facts, Section } from "@/components/ui/page";
import { Code, Hash, Prose, Verbatim } from "@/components/ui/text";
import { visible } from "@/server/base/visible";

interface Props {
  view: Outputs["map"]["get"];
  runId: string | undefined;
  children: ReactNode;
}

export function MapOverview({ view, runId, children }: Props): ReactNode {
  const { source, commit, map, text, instructions, folders, skills, warnings } = view;
  const commands = [...(map.setup ? [{ name: "set-up", run: map.setup }] : []), ...map.checks];
  const kinds = map.kinds.map(({ extension, files }) => `${files} .${extension}`).join(", ");
  const run = (
    <Link href={`/runs/${runId}`} className="text-accent hover:underline">
      <Code text={runId ?? ""} />
    </Link>
  );
  return (
    <>
      <Facts
        rows={{
          Source: source ? <Code text={source} /> : "An empty workspace",
          Commit: commit && <Hash value={commit} />,
          "Base of": runId && run,
          Files: `${map.files.toLocaleString("en")}${kinds && ` (${kinds})`}`,
          "Starts at": map.entries.length > 0 ? <Code text={map.entries.join(", ")} /> : null,
        }}
      />
      {warnings.length > 0 && <Notice tone="warn">{visible(warnings.join("\n"))}</Notice>}
      {children}
      {commands.length > 0 && (
        <Section title="Commands" note="Read from its manifests, and not run.">
          <div className="panel px-3 py-2">
            <Facts
              rows={Object.fromEntries(commands.map(({ name, run: line }) => [name, <Code key={name} text={line} />]))}
            />
          </div>
        </Section>
      )}
      <Section
        title="Instructions"
        note={instructions.length + folders.length === 0 && "It has no AGENTS.md or CLAUDE.md."}
      >
        {instructions.length + folders.length > 0 && (
          <div className="panel divide-y">
            {instructions.map((file) => (
              <Disclosure key={file.path} summary={<Code text={file.path} />}>
                <Verbatim text={file.text} />
              </Disclosure>
            ))}
            <FirstFew items={folders} noun="folder">
              {(folder) => (
                <p key={folder} className="py-2 pr-3 pl-8.5 text-sm text-muted">
                  <Code text={`${folder}/`} className="text-ink" /> has its own, given when it is touched.
                </p>
              )}
            </FirstFew>
          </div>
        )}
      </Section>
      {skills.length > 0 && (
        <Section title="Skills on offer" count={skills.length}>
          <div className="panel divide-y">
            <FirstFew items={skills} noun="skill">
              {({ name, description, folder }) => (
                <div key={name} className="px-3 py-2 text-sm">
                  <code className="mr-1 font-semibold">{name}</code>{" "}
                  <Code text={folder ?? "of the project"} className="text-muted" />
                  <Prose text={description} className="text-muted" />
                </div>
              )}
            </FirstFew>
          </div>
        </Section>
      )}
      {text && (
        <div className="panel">
          <Disclosure summary="The map as an agent gets it">
            <Verbatim text={text} />
          </Disclosure>
        </div>
      )}
    </>
  );
}
