import { redo, redoDepth, undo, undoDepth } from "@codemirror/commands";
import type { Extension } from "@codemirror/state";
import { useEffect, useMemo, useRef, useState, type RefObject } from "react";
import type { EditorHandle } from "@/components/contract/yaml-editor";
import { BelayError } from "@/server/base/errors";
import type { Change } from "./declarations";
import { sketchOf, type Sketch, type SketchedStage } from "./sketch";
import { applyText, followingCursor, markLines } from "./text-view";

export interface Workbench {
  editor: RefObject<EditorHandle | null>;
  extension: Extension;
  text: string;
  /** For the YAML editor to call. Every change goes through it, shown or not, so that there is one history. */
  onText(text: string): void;
  /** Of the last text that was YAML. */
  sketch: Sketch | undefined;
  isStale: boolean;
  chosen: SketchedStage | undefined;
  choose(name: string | undefined): void;
  change: Change;
  /** Why the last visual edit could not be made. */
  refusal: BelayError | undefined;
  undo: (() => void) | undefined;
  redo: (() => void) | undefined;
}

/** Keeps the text, the graph and the chosen stage in step. */
export function useWorkbench(initialText: string): Workbench {
  const editor = useRef<EditorHandle>(null);
  const [state, setState] = useState(() => ({ text: initialText, sketch: sketchOf(initialText), isStale: false }));
  const [depths, setDepths] = useState({ undo: 0, redo: 0 });
  const [place, setPlace] = useState<string | number>();
  const [refusal, setRefusal] = useState<BelayError>();
  const extension = useMemo(() => followingCursor(setPlace), []);
  const chosen = state.sketch?.stages.find(({ name, firstLine, lastLine }) =>
    typeof place === "number" ? place >= firstLine && place <= lastLine : name === place,
  );
  // A line means a stage only until the text moves.
  if (typeof place === "number") setPlace(chosen?.name);

  const { firstLine, lastLine } = (!state.isStale && chosen) || {};
  useEffect(() => {
    const view = editor.current?.view();
    if (view) markLines(view, firstLine && lastLine ? { firstLine, lastLine } : undefined);
  }, [firstLine, lastLine, state.text]);

  const command = (run: typeof undo) => (): void => {
    const view = editor.current?.view();
    if (view) run(view);
  };
  return {
    ...state,
    editor,
    extension,
    chosen,
    refusal,
    choose: setPlace,
    undo: depths.undo > 0 ? command(undo) : undefined,
    redo: depths.redo > 0 ? command(redo) : undefined,
    onText(text) {
      const sketch = sketchOf(text);
      const history = editor.current?.view()?.state;
      setState((before) => ({ text, sketch: sketch ?? before.sketch, isStale: !sketch }));
      if (history) setDepths({ undo: undoDepth(history), redo: redoDepth(history) });
      setRefusal(undefined);
    },
    change(edit) {
      const view = editor.current?.view();
      if (!view) return false;
      try {
        applyText(view, edit(view.state.doc.toString()));
        return true;
      } catch (error) {
        if (!(error instanceof BelayError)) throw error;
        setRefusal(error);
        return false;
      }
    },
  };
}
