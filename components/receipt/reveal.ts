export type Revealed = "file" | "check" | "sentence";

/** Opens the part of the page that has this `data-file`, `data-check` or `data-sentence`, and takes the reader there. */
export function reveal(kind: Revealed, name: string): void {
  const parts = document.querySelectorAll<HTMLElement>(`[data-${kind}]`);
  // A diff that is no longer kept has no files, and its section says why.
  const instead = kind === "file" ? document.querySelector("[aria-label=Changed]") : undefined;
  const part = [...parts].find(({ dataset }) => dataset[kind] === name) ?? instead;
  const toggle = part?.querySelector<HTMLElement>("button");
  if (toggle?.ariaExpanded === "false") toggle.click();
  part?.scrollIntoView({ block: "start" });
  toggle?.focus({ preventScroll: true });
}
