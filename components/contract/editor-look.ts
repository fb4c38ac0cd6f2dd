import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const colour = (name: string): string => `var(--color-${name})`;
const underline = (name: string): Record<string, string> => ({
  backgroundImage: "none",
  textDecoration: `underline wavy ${colour(name)}`,
  textDecorationSkipInk: "none",
  textUnderlineOffset: "3px",
});

/** Made of the pages' own colours, so that it follows the theme. */
export const editorLook: Extension = [
  EditorView.theme({
    "&": { fontSize: "0.78125rem" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { fontFamily: "var(--font-mono)", lineHeight: "1.25rem" },
    ".cm-content": { padding: "0.75rem 0", caretColor: colour("ink") },
    ".cm-content, .cm-gutter": { minHeight: "var(--editor-height, 0)" },
    ".cm-line": { padding: "0 0.75rem" },
    ".cm-gutters": { background: colour("sunken"), color: colour("muted"), borderColor: colour("line") },
    ".cm-lineNumbers .cm-gutterElement": { padding: "0 0.5rem 0 0.75rem" },
    ".cm-specialChar": { color: colour("bad") },
    ".cm-lintRange-error": underline("bad"),
    ".cm-lintRange-warning": underline("warn"),
    ".cm-tooltip": {
      background: colour("panel"),
      border: `1px solid ${colour("line-strong")}`,
      maxWidth: "min(32rem, 90vw)",
    },
    ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--font-mono)", maxHeight: "24rem" },
    ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "0.25rem 0.625rem" },
    ".cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]": {
      background: colour("accent-solid"),
      color: "white",
    },
    ".cm-tooltip.cm-completionInfo": { fontFamily: "var(--font-sans)", padding: "0.375rem 0.625rem" },
    ".cm-diagnostic": { fontFamily: "var(--font-sans)", padding: "0.375rem 0.625rem" },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.definition(tags.propertyName), color: colour("accent") },
      { tag: [tags.comment, tags.separator, tags.punctuation, tags.meta], color: colour("muted") },
    ]),
  ),
];
