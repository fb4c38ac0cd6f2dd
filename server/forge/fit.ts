import { oneLine } from "@/server/base/visible";

const MAX_TITLE = 250;
const KEPT_END = 1000;
const CUT = "\n\n[Cut to fit.]\n\n";

/** Cuts from the middle, since a marker for a later look-up stands at either end. */
export function fitBody(body: string, limit: number): string {
  const clean = body.replaceAll("\0", "");
  const fitted =
    clean.length <= limit ? clean : clean.slice(0, limit - KEPT_END - CUT.length) + CUT + clean.slice(-KEPT_END);
  return fitted.replace(/\p{Cs}/gu, "");
}

export function fitTitle(title: string): string {
  return oneLine(title, MAX_TITLE) || "Untitled";
}

/** Fits whichever of the two it is given. */
export function fitTexts(
  { title, body }: { title?: string; body?: string },
  limit: number,
): { title: string | undefined; body: string | undefined } {
  return {
    title: title === undefined ? undefined : fitTitle(title),
    body: body === undefined ? undefined : fitBody(body, limit),
  };
}
