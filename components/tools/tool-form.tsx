import "@/components/api/no-eval";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useRef, useState, type ReactNode } from "react";
import { z } from "zod";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { EditorPanel } from "@/components/contract/editor-panel";
import { ProblemList } from "@/components/contract/problem-list";
import { useChecked } from "@/components/contract/use-checked";
import { YamlEditor, type EditorHandle } from "@/components/contract/yaml-editor";
import { RISK } from "@/components/policy/looks";
import { StatusText } from "@/components/ui/badge";
import { useProjectId } from "@/components/projects/in-project";
import { Button, ButtonLink } from "@/components/ui/button";
import { useKept } from "@/components/ui/kept";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { Code } from "@/components/ui/text";
import type { RegisteredTool } from "./shapes";

const draftSchema = z.object({ text: z.string(), base: z.string() });

interface Props {
  draftKey: string;
  original: string;
  /** The name of the tool that `original` declares, if it is registered. */
  editing?: string;
  registered: RegisteredTool[];
}

export function ToolForm({ draftKey, original, editing, registered }: Props): ReactNode {
  const [trpc, client, cache, router] = [useTRPC(), useTRPCClient(), useQueryClient(), useRouter()];
  const editor = useRef<EditorHandle>(null);
  const kept = useKept(`belay-tool:${useProjectId()}:${draftKey}`, draftSchema);
  const [initial] = useState(kept.value ?? { text: original, base: original });
  const [{ text, base }, setDraft] = useState(initial);
  const checked = useChecked("tools", text, (written) => client.tools.check.mutate({ text: written }));
  const save = useMutation(
    trpc.tools.save.mutationOptions({
      onSuccess: async () => {
        kept.set(undefined);
        await Promise.all(
          [trpc.tools.pathFilter(), trpc.mcp.pathFilter()].map((filter) => cache.invalidateQueries(filter)),
        );
        router.push("/tools");
      },
    }),
  );

  const { report } = checked;
  const declared = report?.tools ?? [];
  const saving = save.isPending || save.isSuccess;
  const submit = (): void => void (!saving && report?.valid !== false && save.mutate({ text }));
  const edit = (next: string): void => {
    const draft = { text: next, base: next === original ? original : base };
    setDraft(draft);
    kept.set(next === original ? undefined : draft);
  };
  const actions = (
    <>
      {text !== original && (
        <Button variant="quiet" onClick={() => editor.current?.replaceText(original)}>
          Reset
        </Button>
      )}
      <ButtonLink href="/tools">Back</ButtonLink>
      <Button variant="primary" busy={saving} disabled={report?.valid === false} onClick={submit}>
        Save
      </Button>
    </>
  );
  const replaced = declared.filter(({ name }) => name !== editing && registered.some((each) => each.name === name));

  return (
    <div className="grid grid-cols-1 items-start gap-6 md:grid-cols-[minmax(0,1fr)_16rem] xl:grid-cols-[minmax(0,1fr)_20rem]">
      <div className="grid grid-cols-1 gap-3">
        {editing && base !== original && !saving && (
          <Notice tone="warn">
            This tool was saved again after your text began. Saving replaces that, and Reset shows it.
          </Notice>
        )}
        {!kept.isStored && <Notice tone="warn">This browser cannot keep the draft, so a reload would lose it.</Notice>}
        <EditorPanel checked={checked} actions={actions} error={save.variables?.text === text ? save.error : null}>
          <YamlEditor
            ref={editor}
            label="Declaration"
            initialText={initial.text}
            report={report}
            onChange={edit}
            onSubmit={submit}
          />
        </EditorPanel>
      </div>
      <div className="grid grid-cols-1 gap-4">
        <ProblemList
          title="Problems"
          problems={report?.problems ?? []}
          goTo={(problem) => editor.current?.goTo(problem)}
        />
        {replaced.length > 0 && !saving && (
          <Notice tone="warn">
            Saving replaces the registered <Code text={replaced.map(({ name }) => name).join(", ")} />.
          </Notice>
        )}
        {editing && report?.valid && !declared.some(({ name }) => name === editing) && (
          <Notice tone="warn">
            Another name makes another tool. <Code text={editing} /> stays until you remove it.
          </Notice>
        )}
        {declared.length > 0 && (
          <Section title="Declares">
            <ul className="panel divide-y">
              {declared.map(({ name, risk, action, secrets }) => (
                <li key={name} className="grid gap-1 px-3 py-2">
                  <p className="flex items-center justify-between gap-2">
                    <Code text={name} className="font-semibold" />
                    {risk && <StatusText {...RISK[risk]} />}
                  </p>
                  <Code text={action} className="text-muted" />
                  {secrets.length > 0 && (
                    <p className="text-xs text-muted">
                      Needs {secrets.length === 1 ? "the secret" : "the secrets"} {secrets.join(", ")}.
                    </p>
                  )}
                </li>
              ))}
            </ul>
          </Section>
        )}
      </div>
    </div>
  );
}
