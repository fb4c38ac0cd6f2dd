"use client";

import "@/components/api/no-eval";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useRouter, useSearchParams } from "next/navigation";
import { useEffect, useRef, useState, type ReactNode } from "react";
import { RoleWall } from "@/components/access/for-role";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { EditorPanel } from "@/components/contract/editor-panel";
import { ProblemList } from "@/components/contract/problem-list";
import { useChecked } from "@/components/contract/use-checked";
import { VIEWS, ViewSwitch } from "@/components/contract/view-switch";
import { YamlEditor, type EditorHandle } from "@/components/contract/yaml-editor";
import { Button, ButtonLink } from "@/components/ui/button";
import { Facts, PageHeader, Section } from "@/components/ui/page";
import { setQuery } from "@/components/ui/query";
import { Loaded } from "@/components/ui/states";
import { Code } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import type { Problem } from "@/server/contract/findings";
import { NextFirings } from "./next-firings";
import { SigningSecret } from "./signing-secret";
import { TriggerForm } from "./trigger-form";
import { useRefresh } from "./use-refresh";
import { starterTrigger } from "./written";

export function EditTriggerScreen(): ReactNode {
  const name = useSearchParams().get("name");
  return (
    <>
      <PageHeader
        title={name ? `Edit ${oneLine(name, 64)}` : "New trigger"}
        lead="Once you save it, it acts with your rights, and starts the version that is newest then."
      />
      <RoleWall needs="author" what="Editing a trigger">
        {name ? <FromSaved name={name} /> : <TriggerEditor original={starterTrigger()} replaces={null} />}
      </RoleWall>
    </>
  );
}

function FromSaved({ name }: { name: string }): ReactNode {
  const saved = useQuery(useTRPC().triggers.get.queryOptions({ name }, { staleTime: "static", gcTime: 0 }));
  return (
    <Loaded query={saved} what="the trigger">
      {({ id, text }) => <TriggerEditor key={id} original={text} replaces={id} />}
    </Loaded>
  );
}

function TriggerEditor({ original, replaces }: { original: string; replaces: string | null }): ReactNode {
  const [router, client, refresh] = [useRouter(), useTRPCClient(), useRefresh()];
  const editor = useRef<EditorHandle>(null);
  const [initial] = useState(original);
  const [text, setText] = useState(original);
  const [sought, setSought] = useState<{ problem: Problem }>();
  const view = useSearchParams().get("view") === "yaml" ? "yaml" : "form";
  const checked = useChecked("trigger", text, (trigger) => client.triggers.check.mutate({ trigger }));
  const save = useMutation({
    gcTime: 0,
    mutationFn: () => client.triggers.save.mutate({ trigger: text, replaces }),
    onSuccess: ({ secret }) => refresh().then(() => secret ?? router.push("/triggers")),
  });
  // The editor can take the focus only once it is shown.
  useEffect(() => {
    if (view === "yaml" && sought) editor.current?.goTo(sought.problem);
  }, [view, sought]);

  if (save.data?.secret) {
    return (
      <div className="panel grid max-w-2xl grid-cols-1 justify-items-stretch gap-4 p-4">
        <Facts rows={{ Saved: save.data.name, URL: <Code text={save.data.url ?? ""} /> }} />
        <SigningSecret secret={save.data.secret} />
        <ButtonLink variant="primary" href="/triggers" className="justify-self-end">
          Done
        </ButtonLink>
      </div>
    );
  }
  const { report } = checked;
  const show = (next: "yaml" | "form"): void => setQuery({ view: next === "yaml" ? next : undefined }, "replace");
  const actions = (
    <>
      <ViewSwitch views={VIEWS} view={view} onChange={show} />
      <Button variant="primary" busy={save.isPending} onClick={() => save.mutate()}>
        Save
      </Button>
    </>
  );
  return (
    <div className="grid grid-cols-1 items-start gap-6 md:grid-cols-[minmax(0,1fr)_18rem] xl:grid-cols-[minmax(0,1fr)_22rem]">
      <EditorPanel checked={checked} actions={actions} error={save.error}>
        <div hidden={view !== "yaml"}>
          <YamlEditor
            ref={editor}
            label="Trigger"
            initialText={initial}
            report={report}
            onChange={setText}
            onSubmit={() => save.mutate()}
          />
        </div>
        {view === "form" && <TriggerForm text={text} onChange={(next) => editor.current?.replaceQuietly(next)} />}
      </EditorPanel>
      <div className="grid grid-cols-1 gap-5 text-sm">
        <ProblemList
          title="Problems"
          problems={report?.problems ?? []}
          goTo={(problem) => {
            show("yaml");
            setSought({ problem });
          }}
        />
        {report?.fires && <Section title="Fires on">{oneLine(report.fires)}</Section>}
        {report && report.nextFirings.length > 0 && (
          <Section title="Next firings">
            <NextFirings times={report.nextFirings} />
          </Section>
        )}
      </div>
    </div>
  );
}
