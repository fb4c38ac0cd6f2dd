import { autocompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import type { Extension } from "@codemirror/state";
import { suggestAt } from "@/server/contract/completion";

export const contractCompletion: Extension = autocompletion({
  override: [complete],
  icons: false,
  // A key that takes one of a few values goes straight on to them.
  activateOnCompletion: ({ type }) => type === "key",
});

function complete({ state, pos, explicit }: CompletionContext): CompletionResult | null {
  const { from, suggestions } = suggestAt(state.doc.toString(), pos);
  const typed = state.sliceDoc(from, pos);
  // Unasked, the list opens only where Enter would not mean a new line.
  const isWanted = ({ kind, insert }: (typeof suggestions)[number]): boolean =>
    explicit || (typed === "" ? kind === "value" : insert !== typed);
  const options = suggestions
    .filter(isWanted)
    .map(({ kind, label, description, insert }) => ({ type: kind, label, info: description, apply: insert }));
  const to = pos + (/^[\w-]*/.exec(state.sliceDoc(pos, state.doc.lineAt(pos).to))?.[0].length ?? 0);
  return options.length > 0 ? { from, to, options, filter: false } : null;
}
