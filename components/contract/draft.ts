/** A contract that is being written. Its key makes a second Start of the same text, after a lost answer, start nothing new. */
export interface Draft {
  text: string;
  idempotencyKey: string;
}

export function newDraft(text: string): Draft {
  // randomUUID is missing on plain HTTP, which is how a phone on the same network may reach Belay.
  return { text, idempotencyKey: crypto.getRandomValues(new Uint32Array(4)).join("-") };
}

function storageKey(from: string | null): string {
  return `belay-draft:${from ?? "new"}`;
}

export function loadDraft(from: string | null): Draft | undefined {
  try {
    const { text, idempotencyKey } = JSON.parse(localStorage.getItem(storageKey(from)) ?? "{}") as Partial<Draft>;
    return typeof text === "string" && typeof idempotencyKey === "string" ? { text, idempotencyKey } : undefined;
  } catch {
    return undefined;
  }
}

/** False when the browser's storage is full or turned off. */
export function keepDraft(from: string | null, draft: Draft | undefined): boolean {
  try {
    if (draft) localStorage.setItem(storageKey(from), JSON.stringify(draft));
    else localStorage.removeItem(storageKey(from));
    return true;
  } catch {
    return false;
  }
}
