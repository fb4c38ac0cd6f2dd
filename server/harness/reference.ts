/** What a person may type for a version. Version 0 has no files: it is Belay's own prompt and tools. */
export type Reference = { kind: "current" } | { kind: "exact"; number?: number; digest?: string };

export const REFERENCE_RULE = 'Give its number, such as 3 or v3, its digest, "current" or "built-in".';

export function readReference(typed: string | number): Reference | undefined {
  const text = String(typed).trim().toLowerCase();
  if (text === "current") return { kind: "current" };
  if (/^built[-_ ]?in(-[\da-f]{12})?$/.test(text)) return { kind: "exact", number: 0 };
  // With its digest and what follows, as a receipt names it.
  const [, number, digest] = /^(?:v|#|version )?(\d{1,7})(?:-([\da-f]{8,64})(?:\+.*)?)?$/.exec(text) ?? [];
  if (number !== undefined) return { kind: "exact", number: Number(number), digest };
  return /^[\da-f]{8,64}$/.test(text) ? { kind: "exact", digest: text } : undefined;
}
