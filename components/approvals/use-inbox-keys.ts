import { useEffect, useRef, useState, type ComponentProps } from "react";
import { SETTLE_MS } from "./approve-button";

const ACTION_KEYS = ["a", "d", "e"];
/** Room for the bars that stick to the window's edges. */
const EDGE_PIXELS = 56;

interface InboxKeys {
  /** Why the last key did nothing. */
  hint: string | undefined;
  cardProps(id: string): ComponentProps<"article"> & { "data-ready": boolean };
}

/**
 * Keys act on the card that has the focus, wherever the list has moved it. `open` are the cards that still need an
 * answer. When `answered` changes, the focus goes on to the next of them.
 */
export function useInboxKeys(order: string[], open: string[], answered: string | undefined): InboxKeys {
  const [current, setCurrent] = useState<string>();
  const [ready, setReady] = useState<string>();
  const [hint, setHint] = useState<string>();
  const byKeyboard = useRef(false);
  const movedOnFrom = useRef<string>(undefined);

  const openAfter = (id: string | undefined): string | undefined =>
    order.slice(id === undefined ? 0 : order.indexOf(id) + 1).find((each) => open.includes(each));

  useEffect(() => {
    const timer = setTimeout(() => setReady(current), SETTLE_MS);
    return () => {
      clearTimeout(timer);
      setReady(undefined);
    };
  }, [current]);

  useEffect(() => {
    if (answered === undefined || answered === movedOnFrom.current) return;
    movedOnFrom.current = answered;
    // Someone who has gone on to another card while the answer travelled stays there.
    if (current !== undefined && open.includes(current) && cardOf(current)?.contains(document.activeElement)) return;
    // Under a pointer the page stays still, so that a second click cannot land on the next card.
    focusCard(openAfter(answered) ?? open[0] ?? answered, byKeyboard.current);
  });

  useEffect(() => {
    const onPointer = (): void => void (byKeyboard.current = false);
    const onKey = (event: KeyboardEvent): void => {
      byKeyboard.current = true;
      const key = event.key.toLowerCase();
      const isTaken =
        event.target instanceof Element && event.target.closest("input, textarea, [role=dialog], [role=menu]");
      if (isTaken || event.ctrlKey || event.metaKey || event.altKey || !["j", "k", ...ACTION_KEYS].includes(key))
        return;
      event.preventDefault();
      if (ACTION_KEYS.includes(key) && event.repeat) return;
      setHint(undefined);
      const card = current === undefined ? null : cardOf(current);
      if (current === undefined || !card) return focusCard(open[0], true);
      if (key === "j") return focusCard(openAfter(current), true);
      if (key === "k")
        return focusCard(
          order.slice(0, order.indexOf(current)).findLast((id) => open.includes(id)),
          true,
        );
      if (!card.contains(document.activeElement)) return focusCard(current, true);
      setHint(press(card, key, ready === current));
    };
    addEventListener("keydown", onKey);
    addEventListener("pointerdown", onPointer);
    return () => {
      removeEventListener("keydown", onKey);
      removeEventListener("pointerdown", onPointer);
    };
  });

  return {
    hint,
    cardProps: (id) => ({
      id,
      tabIndex: -1,
      onFocus: () => setCurrent(id),
      "data-ready": ready === id && current === id,
    }),
  };
}

/** Presses the card's button for the key, or says why not. */
function press(card: HTMLElement, key: string, isReady: boolean): string | undefined {
  const button = card.querySelector<HTMLElement>(`[data-key=${key}]`);
  if (!button) return undefined;
  if (key === "a") {
    if (!isReady) return "Not yet: this one has only just come up. Read it, then press a.";
    const { top, bottom } = button.getBoundingClientRect();
    const below = bottom - (innerHeight - EDGE_PIXELS);
    const isScrolledToEnd = scrollY + innerHeight >= document.documentElement.scrollHeight - 1;
    if (top < EDGE_PIXELS || (below > 0 && !isScrolledToEnd)) {
      if (below > 0) scrollBy(0, Math.min(below + EDGE_PIXELS / 2, innerHeight - 3 * EDGE_PIXELS));
      else focusCard(card.id, true);
      return "Not yet: part of it was out of sight. Read it, then press a.";
    }
  }
  button.click();
  return undefined;
}

function cardOf(id: string): HTMLElement | null {
  return document.getElementById(id);
}

function focusCard(id: string | undefined, scroll: boolean): void {
  const card = id === undefined ? null : cardOf(id);
  card?.focus({ preventScroll: true });
  if (card && scroll)
    card.scrollIntoView({ block: card.offsetHeight > innerHeight - 3 * EDGE_PIXELS ? "start" : "nearest" });
}
