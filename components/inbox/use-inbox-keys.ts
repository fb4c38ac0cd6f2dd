import { useEffect, useLayoutEffect, useState } from "react";
import { SETTLE_MS } from "@/components/approvals/approve-button";
import type { Row } from "./rows";

/** Each presses the open item's control that has it as `data-key`. */
const CONTROL_KEYS = ["a", "d", "e", "m", "o", "s", "v", "escape"];
/** Room for the bars that stick to the window's edges. */
const EDGE_PIXELS = 56;

interface List {
  current: Row | undefined;
  /** It opened by itself, so the first key only takes it up. */
  isUnasked: boolean;
  takeUp(): void;
  move(step: 1 | -1): void;
}

interface InboxKeys {
  /** Why the last key did nothing. */
  hint: string | undefined;
  isReady: boolean;
  onShown(key: string): void;
}

/**
 * Keys act on the open item. One that decides it counts only once the item has been on the page, with no other
 * character typed, for SETTLE_MS. So neither a double press nor words meant for a field can decide anything.
 */
export function useInboxKeys({ current, isUnasked, takeUp, move }: List): InboxKeys {
  const key = current?.key;
  const [shown, setShown] = useState<string>();
  const [typed, setTyped] = useState(0);
  const [settled, setSettled] = useState<string>();
  const [hint, setHint] = useState<string>();
  if (shown !== undefined && shown !== key) setShown(undefined);
  const moment = key !== undefined && shown === key && !isUnasked ? `${key} ${typed}` : undefined;
  const isReady = moment !== undefined && settled === moment;

  useEffect(() => {
    const timer = setTimeout(() => setSettled(moment), SETTLE_MS);
    return () => {
      clearTimeout(timer);
      setSettled(undefined);
    };
  }, [moment]);

  useLayoutEffect(() => {
    if (!isUnasked) openCard()?.focus({ preventScroll: true });
  }, [key, isUnasked]);

  useLayoutEffect(() => {
    if (!isUnasked) bringIntoView(openCard());
  }, [key, shown, isUnasked]);

  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const pressed = keyIn(event);
      if (pressed === undefined) return;
      if (pressed === "j" || pressed === "k") {
        setHint(undefined);
        return isUnasked ? takeUp() : move(pressed === "j" ? 1 : -1);
      }
      if (event.repeat) return;
      setTyped(typed + 1);
      if (!CONTROL_KEYS.includes(pressed)) return;
      // Or its letter would land in the field that it opens.
      event.preventDefault();
      const card = openCard();
      if (card && !isUnasked) setHint(press(card, pressed, isReady));
      else if (pressed !== "escape") takeUp();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });

  return { hint, isReady, onShown: setShown };
}

/** Undefined when the key belongs to a field, a dialog, a control or the browser. */
function keyIn({ key, target, ctrlKey, metaKey, altKey }: KeyboardEvent): string | undefined {
  const within = (selector: string): boolean => target instanceof Element && target.closest(selector) !== null;
  if (ctrlKey || metaKey || altKey || within("[role=dialog], [role=menu]")) return undefined;
  if (key === "Escape") return "escape";
  if (within("input, textarea, select")) return undefined;
  if (key === "Enter") return within("a, button") ? undefined : "o";
  return key.length === 1 ? key.toLowerCase() : undefined;
}

/** Presses the card's control for the key, or says why not. */
function press(card: HTMLElement, key: string, isReady: boolean): string | undefined {
  const control = card.querySelector<HTMLElement>(`[data-key=${key}]`);
  if (!control?.offsetParent) return undefined;
  if (control.hasAttribute("data-decides")) {
    if (!isReady) return `Not yet: that came too soon. Read the item, then press ${key}.`;
    const { top, bottom } = control.getBoundingClientRect();
    const below = bottom - (innerHeight - EDGE_PIXELS);
    const isScrolledToEnd = scrollY + innerHeight >= document.documentElement.scrollHeight - 1;
    if (top < EDGE_PIXELS || (below > 0 && !isScrolledToEnd)) {
      if (below > 0) scrollBy(0, Math.min(below + EDGE_PIXELS / 2, innerHeight - 3 * EDGE_PIXELS));
      else bringIntoView(card);
      return `Not yet: part of it was out of sight. Read it, then press ${key}.`;
    }
  }
  if (key === "escape") card.focus({ preventScroll: true });
  control.click();
  return undefined;
}

function openCard(): HTMLElement | null {
  return document.querySelector("article[data-open=true]");
}

function bringIntoView(card: HTMLElement | null): void {
  card?.scrollIntoView({ block: card.offsetHeight > innerHeight - 3 * EDGE_PIXELS ? "start" : "nearest" });
}
