import { useEffect, useState } from "react";
import type { DiffLine } from "./file-diffs";
import type { Token } from "./highlight";
import { grammarFor } from "./languages";

/** Undefined until the grammar has come. Colour is an extra, so if it never does, the lines stay plain. */
export function useHighlight(path: string | undefined, lines: DiffLine[]): Map<DiffLine, Token[]> | undefined {
  const [tokens, setTokens] = useState<Map<DiffLine, Token[]>>();
  useEffect(() => {
    const load = path === undefined ? undefined : grammarFor(path);
    if (!load) return undefined;
    let isWanted = true;
    Promise.all([import("./highlight"), load()])
      // One task for each file, so that the page answers between them.
      .then(([{ highlight }, parser]) => setTimeout(() => isWanted && setTokens(highlight(parser, lines))))
      .catch(() => isWanted && setTokens(undefined));
    return () => void (isWanted = false);
  }, [path, lines]);
  return tokens;
}
