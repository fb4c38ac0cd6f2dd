import type { InboxItem } from "@/server/run/inbox";

/** What the person at this page decided. */
export interface Outcome {
  agrees: boolean;
  words: string;
}

/** What the body of an open item is given. */
export interface BodyProps {
  item: InboxItem;
  /** It was settled elsewhere, has changed, or no longer fits the filter. It must offer no decision. */
  hasLeft: boolean;
  /** Call it once all that the decision rests on is on the page. */
  onShown(): void;
  /** `id` names another item that was decided with this one. */
  onDecided(outcome: Outcome, id?: string): void;
}
