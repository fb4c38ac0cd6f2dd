import "@/components/api/no-eval";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { FlaskConical, Play, Sparkles } from "lucide-react";
import { useRouter } from "next/navigation";
import { useDeferredValue, useEffect, useMemo, useRef, useState, type ReactNode } from "react";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { ParametersDialog } from "@/components/parameters/parameters-dialog";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Code } from "@/components/ui/text";
import { HandOver } from "@/components/workflow/editor/hand-over";
import { oneLine } from "@/server/base/visible";
import { withUnpriced } from "@/server/contract/clauses";
import { parametersDeclaredIn } from "@/server/contract/declared-parameters";
import type { Problem } from "@/server/contract/findings";
import type { ParameterValues } from "@/server/contract/parameters";
import { reportOn } from "@/server/contract/report";
import { isWorkflow } from "@/server/workflow/parse";
import { ClauseList } from "./clause-list";
import { contractCompletion } from "./completion";
import { keepDraft, loadDraft, newDraft } from "./draft";
import { DraftingPanel } from "./drafting/drafting-panel";
import { EditorPanel } from "./editor-panel";
import { FormView } from "./form/form-view";
import { NoProvider } from "./no-provider";
import { ProblemList } from "./problem-list";
import { ProjectChoice } from "./project-choice";
import { SavedDialog, TemplatesDialog } from "./start-dialogs";
import type { Models } from "./starter";
import { carryOver, sourceOf, textAt } from "./templates";
import { TryoutSection } from "./tryout-section";
import { useCancellable } from "./use-cancellable";
import { useSettled } from "./use-checked";
import { useUnpriced } from "./use-unpriced";
import { VersionsSection } from "./versions-section";
import { useView, VIEWS, ViewSwitch } from "./view-switch";
import { YamlEditor, type EditorHandle } from "./yaml-editor";

/** As a run's name is cut. */
const MAX_NAME_CHARACTERS = 80;

interface Props {
  /** What this began as, such as a run's id. The browser keeps unsaved text under it. */
  from: string | null;
  original: string;
  directory: string | null;
  projectId?: string;
  /** The saved contract that this began as. */
  name?: string;
  /** Those of the run that this began as. */
  parameters?: ParameterValues | undefined;
  models: Models;
}

export function ContractForm({ from, original, directory, projectId, name, parameters, models }: Props): ReactNode {
  const router = useRouter();
  const trpc = useTRPC();
  const api = useTRPCClient();
  const queries = useQueryClient();
  const editor = useRef<EditorHandle>(null);
  const [initial] = useState(() => loadDraft(from) ?? newDraft(original));
  const [draft, setDraft] = useState(initial);
  const [project, setProject] = useState(projectId);
  const [kept, setKept] = useState(true);
  const [view, setView] = useView();
  const [drafting, setDrafting] = useState(false);
  /** What has just happened to the text. The next edit ends it. */
  const [news, setNews] = useState<{ words: string; earlier?: string }>();
  const [sought, setSought] = useState<{ problem: Problem }>();
  const settledText = useDeferredValue(draft.text);
  const report = useMemo(() => reportOn(settledText), [settledText]);
  const declared = useMemo(() => parametersDeclaredIn(settledText), [settledText]);
  const hasParameters = Object.keys(declared).length > 0;
  const [asking, setAsking] = useState(false);
  const unpriced = useUnpriced(settledText, project);
  const start = useMutation(
    trpc.runs.start.mutationOptions({
      onSuccess: ({ runId }) => {
        keepDraft(from, undefined);
        router.push(`/runs/${runId}`);
      },
    }),
  );
  const starting = start.isPending || start.isSuccess;
  const place = { project, directory: directory ?? undefined };
  const trying = useCancellable((contract: string, signal) =>
    api.contracts.try.mutate({ ...place, contract }, { signal }),
  );
  const save = useMutation(
    trpc.contracts.save.mutationOptions({
      onSuccess: (saved) => {
        setNews({
          words: `${saved.isNew ? "Saved as" : "This text is already"} version ${saved.version} of ${oneLine(saved.name)}.`,
        });
        return queries.invalidateQueries(trpc.contracts.pathFilter());
      },
    }),
  );
  const versionsOf = useWrittenName(draft.text) || (save.data?.name ?? name);
  // The editor can take the focus only once it is shown.
  const reached = useRef(sought);
  useEffect(() => {
    if (view !== "yaml" || !sought || reached.current === sought) return;
    reached.current = sought;
    editor.current?.goTo(sought.problem);
  }, [view, sought]);

  const edit = (text: string): void => {
    const edited = newDraft(text);
    setDraft(edited);
    setNews(undefined);
    setKept(keepDraft(from, text === original ? undefined : edited));
  };
  const submit = (): void => {
    if (starting || !report.valid) return;
    save.reset();
    if (hasParameters) setAsking(true);
    else start.mutate({ ...place, contract: draft.text, idempotencyKey: draft.idempotencyKey });
  };
  const startWith = (values: ParameterValues): Promise<unknown> =>
    start.mutateAsync({ ...place, contract: draft.text, idempotencyKey: draft.idempotencyKey, parameters: values });
  const saveVersion = (): void => {
    start.reset();
    save.mutate({ ...place, contract: draft.text });
  };
  // Every change goes through the YAML editor, shown or not, so that it has one history.
  const change = (text: string): void => editor.current?.replaceQuietly(text);
  const replace = (text: string, words: string): void => {
    change(text);
    setNews({ words, earlier: draft.text });
  };
  const goTo = (problem: Problem): void => {
    setView("yaml");
    setSought({ problem });
  };
  const earlier = news?.earlier;
  const startButton = (
    <Button
      variant="primary"
      icon={<Play className="size-3.5" />}
      busy={starting}
      disabled={!report.valid}
      onClick={submit}
    >
      Start run
    </Button>
  );
  const actions = (
    <>
      <ViewSwitch views={VIEWS} view={view} onChange={setView} />
      <Button disabled={!report.valid} busy={save.isPending} onClick={saveVersion}>
        Save
      </Button>
      {hasParameters ? (
        <ParametersDialog
          trigger={startButton}
          title="Parameters of this run"
          declared={declared}
          initial={parameters}
          action="Start run"
          open={asking}
          onOpenChange={setAsking}
          onSubmit={startWith}
        />
      ) : (
        startButton
      )}
    </>
  );

  return (
    <div className="grid grid-cols-1 items-start gap-6 md:grid-cols-[minmax(0,1fr)_18rem] xl:grid-cols-[minmax(0,1fr)_22rem]">
      <div className="grid grid-cols-1 gap-3">
        <ProjectChoice value={project} onChange={setProject} />
        <div className="flex flex-wrap gap-2">
          <Button icon={<Sparkles className="size-3.5" />} disabled={drafting} onClick={() => setDrafting(true)}>
            Draft with a model
          </Button>
          <TemplatesDialog
            {...place}
            source={sourceOf(settledText)}
            onProposed={(text) =>
              replace(
                carryOver(draft.text, text),
                "These are the repository's own set-up and checks. Now write the objective.",
              )
            }
            onChoose={({ title, text }) =>
              replace(carryOver(draft.text, text), `This is the template "${title}". Make it your own.`)
            }
          />
          <SavedDialog project={project} />
          <Button
            icon={<FlaskConical className="size-3.5" />}
            disabled={!report.valid}
            busy={trying.isPending}
            onClick={() => trying.start(draft.text)}
          >
            Try on the base
          </Button>
          <Button
            variant="quiet"
            disabled={draft.text === original}
            onClick={() => replace(original, "This is the text that you began with.")}
          >
            Reset
          </Button>
        </div>
        {drafting && (
          <DraftingPanel
            {...place}
            text={draft.text}
            isValid={report.valid}
            models={models}
            onUse={(text) => {
              setDrafting(false);
              replace(text, "The model's draft is in the editor. Read it before you start a run.");
            }}
            onClose={() => setDrafting(false)}
          />
        )}
        {isWorkflow(settledText) && <HandOver text={draft.text} project={project} />}
        <TryoutSection
          trying={trying}
          text={settledText}
          onChange={(text) => replace(text, "The failing tests are listed under known_failures.")}
        />
        <EditorPanel
          checked={{ report, isCurrent: true, error: null }}
          actions={actions}
          error={start.error ?? save.error}
        >
          <div hidden={view !== "yaml"} className="md:[--editor-height:30rem]">
            <YamlEditor
              ref={editor}
              initialText={initial.text}
              report={report}
              onChange={edit}
              onSubmit={submit}
              extension={contractCompletion}
            />
          </div>
          {view === "form" && (
            <FormView
              text={draft.text}
              problems={settledText === draft.text ? report.problems : []}
              onChange={change}
              onRemove={(text, what) => replace(text, `Removed ${oneLine(what)}.`)}
            />
          )}
        </EditorPanel>
        {news && (
          <div className="sticky bottom-3 z-10">
            {" "}
            <Notice
              tone="neutral"
              action={earlier !== undefined && <Button onClick={() => change(earlier)}>Undo</Button>}
            >
              {news.words}
            </Notice>
          </div>
        )}
        {!kept && <Notice tone="warn">This browser cannot keep the draft, so a reload would lose it.</Notice>}
        <div className="grid gap-1 text-xs text-muted">
          <p>
            {directory === null ? (
              <>
                <Code text="workspace.source" /> is a git URL, or an absolute path under a folder that the server lists
                in <Code text="BELAY_ROOTS" />, as in <Code text="BELAY_ROOTS=$HOME/projects belay up" />.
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
          <p className="max-md:hidden">
            Ctrl+Space completes. Ctrl+Enter or ⌘+Enter starts the run. Esc and then Tab leaves the editor.
          </p>
        </div>
        {versionsOf && (
          <VersionsSection
            project={project}
            name={versionsOf}
            text={settledText}
            onUse={(text, version) => replace(text, `This is version ${version}.`)}
          />
        )}
      </div>
      <div className="grid grid-cols-1 gap-5">
        {models.providers.length === 0 && <NoProvider />}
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

function useWrittenName(text: string): string {
  const settled = useSettled(text);
  return useMemo(() => oneLine(textAt(settled, ["name"]).trim(), MAX_NAME_CHARACTERS), [settled]);
}
