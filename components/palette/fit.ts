/** How well what was typed fits a choice, from 0 to 1. Each typed word must occur, and the label counts most. */
export function fit(typed: string, [label = "", ...others]: string[]): number {
  const wanted = typed.trim().toLowerCase();
  const hasAll = (text: string): boolean => wanted.split(/\s+/).every((word) => text.toLowerCase().includes(word));
  if (label.toLowerCase().startsWith(wanted)) return 1;
  if (hasAll(label)) return 0.75;
  return hasAll([label, ...others].join(" ")) ? 0.5 : 0;
}
