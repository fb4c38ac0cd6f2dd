import type { ReactNode } from "react";
import { KeyHelp, useKeys } from "@/components/ui/keys";
import { useReviewing, type ReviewDialog } from "./review-context";

const STOPS = "[data-stop], [data-check] > div > button, [data-file] > div > button";
const FILES = "[data-file] > div > button";

const READING = {
  "j k": "Next or previous claim, file or line",
  "n p": "Next or previous file",
  Enter: "Open the evidence, or comment on the line",
  v: "Back to the verdict",
};
const DECIDING = { a: "Accept…", r: "Reject…", c: "Request changes…", "Ctrl Enter": "Send what you typed" };

/** A key only opens its dialog, so that a stray one decides nothing. */
export function ReviewKeys(): ReactNode {
  const { receipt, mayReview, setDialog } = useReviewing();
  const open = (dialog: ReviewDialog) => (mayReview ? () => setDialog(dialog) : undefined);
  useKeys({
    a: open("accept"),
    r: open("reject"),
    c: (receipt.attested ?? receipt.stages ?? receipt.parent) ? undefined : open("changes"),
    j: () => step(STOPS, "next"),
    k: () => step(STOPS, "previous"),
    n: () => step(FILES, "next"),
    p: () => step(FILES, "previous"),
    v: () => {
      document.querySelector<HTMLElement>("[aria-label=Verdict]")?.focus({ preventScroll: true });
      scrollTo(0, 0);
    },
  });
  return <KeyHelp keys={mayReview ? { ...READING, ...DECIDING } : READING} />;
}

function step(selector: string, way: "next" | "previous"): void {
  const from = document.activeElement ?? document.body;
  const stops = [...document.querySelectorAll<HTMLElement>(selector)];
  const lies = (where: number) => (stop: HTMLElement) => (from.compareDocumentPosition(stop) & where) !== 0;
  const stop =
    way === "next"
      ? stops.find(lies(Node.DOCUMENT_POSITION_FOLLOWING))
      : stops.findLast(lies(Node.DOCUMENT_POSITION_PRECEDING));
  stop?.focus({ preventScroll: true });
  stop?.scrollIntoView({ block: selector === FILES ? "start" : "nearest" });
}
