import { Check } from "lucide-react";
import { useEffect, useRef, useState, type ComponentProps, type ReactNode } from "react";
import { Button } from "@/components/ui/button";

/** Longer than a double click or a reaction, and shorter than reading anything. */
export const SETTLE_MS = 500;

/** It takes no click just after it has appeared or moved, since that click was aimed at something else. */
export function ApproveButton({
  onApprove,
  children,
  ...props
}: ComponentProps<typeof Button> & { children: string; onApprove(): void }): ReactNode {
  const button = useRef<HTMLButtonElement>(null);
  const [steady, setSteady] = useState(false);
  const [ignored, setIgnored] = useState(false);
  useEffect(() => {
    let top: number | undefined;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const measure = (): void => {
      const element = button.current;
      if (!element) return;
      const now = element.getBoundingClientRect().top + scrollY;
      if (top !== undefined && Math.abs(now - top) < 1) return;
      top = now;
      setSteady(false);
      clearTimeout(timer);
      timer = setTimeout(() => setSteady(true), SETTLE_MS);
    };
    const content = document.querySelector("main > :last-child") ?? document.body;
    const [sizes, rows] = [new ResizeObserver(measure), new MutationObserver(measure)];
    sizes.observe(content);
    sizes.observe(document.body);
    // A row that comes above while another leaves below moves it, and changes no size.
    rows.observe(content, { childList: true, subtree: true });
    return () => {
      sizes.disconnect();
      rows.disconnect();
      clearTimeout(timer);
    };
  }, []);
  return (
    <Button
      ref={button}
      variant="primary"
      icon={<Check />}
      data-decides
      aria-disabled={!steady}
      // A key follows the focus and not the pointer, so a move cannot misdirect it. Its click has no count.
      onClick={({ detail }) => (steady || detail === 0 ? onApprove() : setIgnored(true))}
      {...props}
    >
      {ignored ? `It moved. ${children}?` : children}
    </Button>
  );
}
