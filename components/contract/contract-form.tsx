import "@/components/api/no-eval";
import { useMutation } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { useRouter } from "next/navigation";
import { useDeferredValue, useMemo, useRef, useState, type ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Code } from "@/components/ui/text";
import { withUnpriced } from "@/server/contract/clauses";
import type { Problem } from "@/server/contract/findings";
import { reportOn } from "@/server/contract/report";
import { ClauseList } from "./clause-list";
import { keepDraft, loadDraft, newDraft } from "./draft";
import { EditorPanel } from "./editor-panel";
import { ProblemList } from "./problem-list";
import { ProjectChoice } from "./project-choice";
import type { Models } from "./starter";
import { useUnpriced } from "./use-unpriced";
import { YamlEditor, type EditorHandle } from "./yaml-editor";

interface Props {
  /** The run whose contract this began as. */
  from: string | null;
  original: string;
  directory: string | null;
  projectId?: string;
  models: Models;
}

export function ContractForm({ from, original, directory, projectId, models }: Props): ReactNode {
  const router = useRouter();
  const editor = useRef<EditorHandle>(null);
  const [initial] = useState(() => loadDraft(from) ?? newDraft(original));
  const [draft, setDraft] = useState(initial);
  const [project, setProject] = useState(projectId);
  const [kept, setKept] = useState(true);
  const settledText = useDeferredValue(draft.text);
  const report = useMemo(() => reportOn(settledText), [settledText]);
  const unpriced = useUnpriced(settledText, project);
  const start = useMutation(
    useTRPC().runs.start.mutationOptions({
      onSuccess: ({ runId }) => {
        keepDraft(from, undefined);
        router.push(`/runs/${runId}`);
      },
    }),
  );
  const starting = start.isPending || start.isSuccess;

  const edit = (text: string): void => {
    const edited = newDraft(text);
    setDraft(edited);
    setKept(keepDraft(from, text === original ? undefined : edited));
  };
  const submit = (): void => {
    if (starting || !report.valid) return;
    start.mutate({
      contract: draft.text,
      idempotencyKey: draft.idempotencyKey,
      directory: directory ?? undefined,
      project,
    });
  };
  const goTo = (problem: Problem): void => editor.current?.goTo(problem);
  const actions = (
    <>
      {draft.text !== original && (
        <Button variant="quiet" onClick={() => editor.current?.replaceText(original)}>
          Reset
        </Button>
      )}
      <Button
        variant="primary"
        icon={<Play className="size-3.5" />}
        busy={starting}
        disabled={!report.valid}
        onClick={submit}
      >
        Start run
      </Button>
    </>
  );

  return (
    <div className="grid grid-cols-1 items-start gap-6 md:grid-cols-[minmax(0,1fr)_18rem] xl:grid-cols-[minmax(0,1fr)_22rem]">
      <div className="grid grid-cols-1 gap-3">
        <ProjectChoice value={project} onChange={setProject} />
        <EditorPanel checked={{ report, isCurrent: true, error: null }} actions={actions} error={start.error}>
          <div className="md:[--editor-height:30rem]">
            <YamlEditor ref={editor} initialText={initial.text} report={report} onChange={edit} onSubmit={submit} />
          </div>
        </EditorPanel>
        {!kept && <Notice tone="warn">This browser cannot keep the draft, so a reload would lose it.</Notice>}
        <div className="grid gap-1 text-xs text-muted">
          <p>
            {directory === null ? (
              <>
                <Code text="workspace.source" /> is a git URL, or an absolute path under a folder that the server lists
                in <Code text="BELAY_ROOTS" />, as in <Code text="BELAY_ROOTS=$HOME/projects npm start" />.
              </>
            ) : (
              <>
                Relative paths start from <Code text={directory} />.
              </>
            )}
          </p>
          {models.providers.length > 0 && (
            <p>
              Configured providers: {models.providers.join(", ")}.
              {models.defaultModel && ` The default model is ${models.defaultModel}.`}
            </p>
          )}
          <p className="max-md:hidden">Ctrl+Enter or ⌘+Enter starts the run. Esc and then Tab leaves the editor.</p>
        </div>
      </div>
      <div className="grid grid-cols-1 gap-5">
        {models.providers.length === 0 && (
          <Notice tone="warn">
            No model provider is configured. Start Belay with <Code text="ANTHROPIC_API_KEY" />,{" "}
            <Code text="OPENAI_API_KEY" />, <Code text="GEMINI_API_KEY" /> or <Code text="BELAY_COMPATIBLE_BASE_URL" />{" "}
            set.
          </Notice>
        )}
        {unpriced.map(({ model, message }) => (
          <Notice key={model} tone="warn">
            {message}
          </Notice>
        ))}
        <ProblemList title="Problems" problems={report.problems} goTo={goTo} />
        <ProblemList title="Warnings" problems={report.warnings} goTo={goTo} />
        {report.valid ? (
          <ClauseList clauses={withUnpriced(report.clauses, unpriced)} />
        ) : (
          <p className="text-sm text-muted">Once the contract is valid, you see here how each clause is held.</p>
        )}
      </div>
    </div>
  );
}
