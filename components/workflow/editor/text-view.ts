import { isolateHistory } from "@codemirror/commands";
import { StateEffect, StateField, type Extension } from "@codemirror/state";
import { Decoration, EditorView, type DecorationSet } from "@codemirror/view";

type Lines = { firstLine: number; lastLine: number } | undefined;

const marking = StateEffect.define<Lines>();
const MARK = Decoration.line({ class: "bg-accent-soft/60" });

const markedLines = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { effects, changes, newDoc }) {
    const effect = effects.find((each) => each.is(marking));
    if (!effect) return marks.map(changes);
    const { firstLine = 1, lastLine = 0 }: Partial<Lines> = effect.value ?? {};
    const count = Math.max(0, Math.min(lastLine, newDoc.lines) - firstLine + 1);
    return Decoration.set(Array.from({ length: count }, (_, at) => MARK.range(newDoc.line(firstLine + at).from)));
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** Tells on which line a person has put the cursor, and lets `markLines` work. */
export function followingCursor(onLine: (line: number) => void): Extension {
  return [
    markedLines,
    EditorView.updateListener.of(({ transactions, state }) => {
      if (!transactions.some((each) => each.isUserEvent("select"))) return;
      onLine(state.doc.lineAt(state.selection.main.head).number);
    }),
  ];
}

/** Unless the person is at work in the text, it also scrolls there. The page itself stays where it is. */
export function markLines(view: EditorView, lines: Lines): void {
  view.dispatch({ effects: marking.of(lines) });
  if (!lines || view.hasFocus || lines.firstLine > view.state.doc.lines) return;
  const { scrollDOM: scroller } = view;
  const { top } = view.lineBlockAt(view.state.doc.line(lines.firstLine).from);
  const isInSight = top >= scroller.scrollTop && top < scroller.scrollTop + scroller.clientHeight * 0.75;
  if (!isInSight) scroller.scrollTop = top - scroller.clientHeight / 4;
}

/** One step of the history, which changes no more of the text than differs. */
export function applyText(view: EditorView, text: string): void {
  const old = view.state.doc.toString();
  if (old === text) return;
  const most = Math.min(old.length, text.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === text[head]) head += 1;
  while (head + tail < most && old.at(-1 - tail) === text.at(-1 - tail)) tail += 1;
  view.dispatch({
    changes: { from: head, to: old.length - tail, insert: text.slice(head, text.length - tail) },
    annotations: isolateHistory.of("full"),
  });
}
