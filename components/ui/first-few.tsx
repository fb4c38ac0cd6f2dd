import { useState, type ReactNode } from "react";
import { ShowMore } from "./text";

const FIRST_ROWS = 10;
const MORE_ROWS = 500;

/** The first rows of a list that may be long, and more on request. */
export function FirstFew<Each>({
  items,
  noun,
  children,
}: {
  items: Each[];
  noun: string;
  children(item: Each, index: number): ReactNode;
}): ReactNode {
  const [shown, setShown] = useState(FIRST_ROWS);
  const left = items.length - shown;
  return (
    <>
      {items.slice(0, shown).map(children)}
      {left > 0 && (
        <div className="*:border-t-0">
          <ShowMore onClick={() => setShown(shown + MORE_ROWS)}>
            Show {left > MORE_ROWS ? `${MORE_ROWS} more of` : "all"} {items.length} {noun}s
          </ShowMore>
        </div>
      )}
    </>
  );
}
