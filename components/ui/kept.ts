import { useState } from "react";
import type { ZodType } from "zod";

export function loadKept<Value>(key: string, schema: ZodType<Value>): Value | undefined {
  try {
    return schema.safeParse(JSON.parse(localStorage.getItem(key) ?? "null")).data;
  } catch {
    return undefined;
  }
}

/** False when the browser's storage is full or turned off. */
export function keep(key: string, value: unknown): boolean {
  try {
    if (value === undefined) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export interface Kept<Value> {
  value: Value | undefined;
  set(value: Value | undefined): void;
  /** Otherwise a reload would lose it. */
  isStored: boolean;
}

/** State that outlives the page. The key is read once, so a component with another key needs mounting anew. */
export function useKept<Value>(key: string, schema: ZodType<Value>): Kept<Value> {
  const [state, setState] = useState(() => ({ value: loadKept(key, schema), isStored: true }));
  return { ...state, set: (value) => setState({ value, isStored: keep(key, value) || value === undefined }) };
}
