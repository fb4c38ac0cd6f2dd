import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { setDiagnostics, type Diagnostic } from "@codemirror/lint";
import { EditorState, type Extension, type Text } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { useEffect, useEffectEvent, useImperativeHandle, useRef, type ReactNode, type Ref } from "react";
import { pageNonce } from "@/components/ui/nonce";
import type { Problem } from "@/server/contract/findings";
import { editorLook } from "./editor-look";

export interface EditorHandle {
  goTo(problem: Problem): void;
  /** An ordinary edit, which undo takes back. */
  replaceText(text: string): void;
  /** The same, but the focus and the page stay where they are. */
  replaceQuietly(text: string): void;
  view(): EditorView | null;
}

export interface Remarks {
  problems: Problem[];
  warnings?: Problem[];
}

interface Props {
  label?: string;
  initialText: string;
  /** The text is not YAML, and gets no colours. */
  isPlain?: boolean;
  /** Without it, the text is read-only. */
  onChange?(text: string): void;
  onSubmit?(): void;
  report?: Remarks;
  extension?: Extension;
  ref?: Ref<EditorHandle>;
}

/** Left to itself, Chromium gives text that replaces a selection an inline style, which the content policy forbids. */
const typeOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data, cancelable }, view) {
    const { state } = view;
    if (inputType !== "insertText" || data === null || !cancelable) return false;
    if (state.readOnly || state.selection.main.empty) return false;
    view.dispatch(state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

export function YamlEditor({
  label = "Contract",
  initialText,
  isPlain,
  onChange,
  onSubmit,
  report,
  extension,
  ref,
}: Props): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const changed = useEffectEvent((text: string) => onChange?.(text));
  const submitted = useEffectEvent(() => {
    onSubmit?.();
    return true;
  });
  const readOnly = !onChange;

  useEffect(() => {
    const editor = new EditorView({
      parent: parent.current ?? undefined,
      doc: initialText,
      extensions: [
        lineNumbers(),
        highlightSpecialChars(),
        history(),
        isPlain ? [] : yaml(),
        editorLook,
        EditorView.cspNonce.of(pageNonce()),
        typeOverSelection,
        extension ?? [],
        EditorView.lineWrapping,
        EditorState.readOnly.of(readOnly),
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
        keymap.of(
          readOnly
            ? []
            : [{ key: "Mod-Enter", run: () => submitted() }, indentWithTab, ...defaultKeymap, ...historyKeymap],
        ),
        EditorView.updateListener.of((update) => update.docChanged && changed(update.state.doc.toString())),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [label, initialText, isPlain, readOnly, extension]);

  useEffect(() => {
    const editor = view.current;
    if (!editor || !report) return;
    const { doc } = editor.state;
    editor.dispatch(
      setDiagnostics(editor.state, [
        ...marks(doc, report.problems, "error"),
        ...marks(doc, report.warnings ?? [], "warning"),
      ]),
    );
  }, [report]);

  useImperativeHandle(ref, () => ({
    goTo({ line, column }) {
      view.current?.dispatch({
        selection: { anchor: offsetOf(view.current.state.doc, line, column) },
        scrollIntoView: true,
      });
      view.current?.focus();
    },
    view: () => view.current,
    replaceQuietly(insert) {
      view.current?.dispatch({ changes: { from: 0, to: view.current.state.doc.length, insert } });
    },
    replaceText(insert) {
      if (view.current?.state.doc.toString() === insert) return;
      view.current?.dispatch({ changes: { from: 0, to: view.current.state.doc.length, insert }, scrollIntoView: true });
      view.current?.focus();
    },
  }));

  return <div ref={parent} />;
}

function marks(doc: Text, problems: Problem[], severity: Diagnostic["severity"]): Diagnostic[] {
  return problems.map(({ line, column, endLine, endColumn, message }) => {
    const from = offsetOf(doc, line, column);
    return { from, to: Math.max(from, offsetOf(doc, endLine, endColumn)), severity, message };
  });
}

/** The report may be a keystroke behind the text, so its places are held inside it. */
function offsetOf(doc: Text, line: number, column: number): number {
  const { from, to } = doc.line(Math.min(Math.max(line, 1), doc.lines));
  return Math.min(from + column - 1, to);
}
