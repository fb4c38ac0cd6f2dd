import { useEffect, type RefObject } from "react";

const NAME = "found";
const MAX_MARKS = 2000;

/** Marks a global pattern in the text of the steps that are drawn, without touching their elements. */
export function useHighlight(within: RefObject<HTMLElement | null>, pattern: RegExp | undefined): void {
  useEffect(() => {
    const root = within.current;
    if (!root || !pattern || !("highlights" in CSS)) return;
    const mark = (): void => {
      const highlight = new Highlight();
      const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
      for (let node = walker.nextNode(); node && highlight.size < MAX_MARKS; node = walker.nextNode()) {
        for (const { 0: found, index } of (node.nodeValue ?? "").matchAll(pattern)) {
          const ends = { startOffset: index, endOffset: index + found.length };
          highlight.add(new StaticRange({ startContainer: node, endContainer: node, ...ends }));
        }
      }
      CSS.highlights.set(NAME, highlight);
    };
    const observer = new MutationObserver(mark);
    observer.observe(root, { childList: true, characterData: true, subtree: true });
    mark();
    return () => {
      observer.disconnect();
      CSS.highlights.delete(NAME);
    };
  }, [within, pattern]);
}
