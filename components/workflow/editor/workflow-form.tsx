import "@/components/api/no-eval";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useDeferredValue, useMemo, useState, type ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { statusOf } from "@/components/api/failure";
import { EditorPanel } from "@/components/contract/editor-panel";
import { ProblemList } from "@/components/contract/problem-list";
import { useChecked, type Checked } from "@/components/contract/use-checked";
import { VersionsSection } from "@/components/contract/versions-section";
import { YamlEditor, type Remarks } from "@/components/contract/yaml-editor";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { setQuery } from "@/components/ui/query";
import { Code } from "@/components/ui/text";
import type { Problem } from "@/server/contract/findings";
import { parseWorkflow, type ParsedWorkflow } from "@/server/workflow/parse";
import { editorPath } from "../paths";
import { StartButton } from "../start-button";
import { WorkflowRuns } from "../workflow-runs";
import { keepDraft, loadDraft } from "./kept-draft";
import { Panes } from "./panes";
import { useWorkbench } from "./use-workbench";

/** What the editor opens with. */
export interface Original {
  text: string;
  directory: string | null;
  stageFiles?: Record<string, string>;
  /** Of a saved workflow. */
  name?: string;
  version?: number;
}

export function WorkflowForm({ original, draftKey }: { original: Original; draftKey: string }): ReactNode {
  const router = useRouter();
  const trpc = useTRPC();
  const api = useTRPCClient();
  const queries = useQueryClient();
  const mayEdit = useCan("author");
  const [initial] = useState(() => loadDraft(draftKey) ?? { text: original.text, basedOn: original.version });
  const [base, setBase] = useState({ text: withPlainLines(original.text), version: initial.basedOn });
  const [isKept, setIsKept] = useState(true);
  const bench = useWorkbench(withPlainLines(initial.text));
  const { text } = bench;
  const place = { directory: original.directory ?? undefined, stageFiles: original.stageFiles };
  const { directory } = place;
  const { parsed, checked } = useExamined(text, place);
  const workflow = parsed.ok && checked.report?.problems.length === 0 ? parsed.workflow : undefined;
  const isChanged = text !== base.text;

  const save = useMutation(
    trpc.workflows.save.mutationOptions({
      onSuccess: ({ name, version }, sent) => {
        const typedSince = bench.editor.current?.view()?.state.doc.toString() ?? sent.workflow;
        setBase({ text: sent.workflow, version });
        keepDraft(draftKey, typedSince === sent.workflow ? undefined : { text: typedSince, basedOn: version });
        if (name !== original.name) router.replace(editorPath({ name }));
        return queries.invalidateQueries(trpc.workflows.pathFilter());
      },
    }),
  );
  const send = (basedOn: number | undefined): void => save.mutate({ workflow: text, ...place, basedOn });
  const saveVersion = (): void => workflow && send(workflow.name === original.name ? base.version : 0);
  const onText = (next: string): void => {
    bench.onText(next);
    if (!save.isPending) save.reset();
    setIsKept(keepDraft(draftKey, next === base.text ? undefined : { text: next, basedOn: base.version }));
  };
  const goTo = (problem: Problem): void => {
    if (!bench.editor.current?.view()?.dom.offsetParent) setQuery({ view: "yaml" }, "replace");
    // The editor can take the focus only once it is shown.
    setTimeout(() => bench.editor.current?.goTo(problem), SHOWN_MS);
  };

  const standing = isChanged ? "Not saved" : original.name && `Version ${save.data?.version ?? original.version}`;
  const actions = (
    <>
      <output className="text-xs text-muted">{standing}</output>
      {mayEdit && (
        <>
          {isChanged && (
            <Button variant="quiet" className="max-sm:px-1.5" onClick={() => bench.change(() => base.text)}>
              Reset
            </Button>
          )}
          {statusOf(save.error) === 409 ? (
            <Button variant="danger" onClick={() => send(undefined)}>
              Save over it
            </Button>
          ) : (
            <Button
              disabled={!workflow || (!isChanged && Boolean(original.name))}
              busy={save.isPending}
              onClick={saveVersion}
            >
              Save
            </Button>
          )}
          <StartButton
            variant="primary"
            workflow={workflow}
            identity={text}
            start={(options) => api.runs.start.mutate({ contract: text, ...place, ...options })}
          />
        </>
      )}
    </>
  );
  const { problems = [], warnings = [] } = checked.report ?? {};
  return (
    <div className="grid grid-cols-1 gap-6">
      <div className="grid grid-cols-1 gap-2">
        <EditorPanel checked={checked} actions={actions} error={save.error ?? bench.refusal}>
          <Panes bench={bench} problems={problems} mayEdit={mayEdit}>
            <YamlEditor
              ref={bench.editor}
              label="Workflow"
              initialText={initial.text}
              report={checked.report}
              extension={bench.extension}
              onChange={mayEdit ? onText : undefined}
              onSubmit={saveVersion}
            />
          </Panes>
        </EditorPanel>
        {!isKept && <Notice tone="warn">This browser cannot keep the draft, so a reload would lose it.</Notice>}
        <p className="text-xs text-muted">
          {directory && (
            <>
              Relative paths start from <Code text={directory} />.{" "}
              {Object.keys(original.stageFiles ?? {}).length > 0 && "The stages' files are as they were saved. "}
            </>
          )}
          {mayEdit &&
            !directory &&
            "It has no folder, so a source is a git URL or an absolute path, and so is any other file. "}
          {mayEdit && "Drag from the dot under a stage to one that needs it, or to an earlier one for a loop. "}
          <span className="max-lg:hidden">Arrow keys move between stages. Esc and then Tab leaves the YAML.</span>
        </p>
      </div>
      <ProblemList title="Problems" problems={problems} goTo={goTo} />
      <ProblemList title="Warnings" problems={warnings} goTo={goTo} />
      {original.name && (
        <>
          <WorkflowRuns name={original.name} />
          <VersionsSection
            of="workflows"
            project={undefined}
            name={original.name}
            text={text}
            onUse={mayEdit ? (older) => bench.change(() => withPlainLines(older)) : undefined}
          />
        </>
      )}
    </div>
  );
}

const SHOWN_MS = 50;

/** As the YAML editor holds it. */
function withPlainLines(text: string): string {
  return text.replaceAll(/\r\n?/g, "\n");
}

/** The page finds most problems at once. Only the server can read the contracts that the stages name. */
function useExamined(
  text: string,
  place: { directory?: string; stageFiles?: Record<string, string> },
): { parsed: ParsedWorkflow; checked: Checked<Remarks> } {
  const api = useTRPCClient();
  const settled = useDeferredValue(text);
  const parsed = useMemo(() => parseWorkflow(settled), [settled]);
  const whole = useChecked(`workflow in ${place.directory}`, text, (workflow) =>
    api.workflows.check.mutate({ workflow, ...place }),
  );
  const own = useMemo(() => (parsed.ok ? { problems: [], warnings: parsed.warnings } : parsed), [parsed]);
  if (!parsed.ok) return { parsed, checked: { report: own, isCurrent: true, error: null } };
  return { parsed, checked: whole.isCurrent ? whole : { ...whole, report: own } };
}
