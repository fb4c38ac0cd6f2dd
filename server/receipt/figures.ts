import type { TestCounts } from "@/server/run/evidence";
import type { Cost } from "@/server/run/state";

/** An unknown price is never shown as free. */
export function formatUsd(usd: number | null): string {
  if (usd === null) return "price unknown";
  return `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;
}

export function formatSpend({ usd, possibleUsd }: Cost): string {
  return `${formatUsd(usd)}${possibleUsd ? ` (and up to ${formatUsd(possibleUsd)} possibly spent)` : ""}`;
}

export function formatCost(cost: Cost): string {
  const tokens = `${cost.inputTokens.toLocaleString("en")} tokens in, ${cost.outputTokens.toLocaleString("en")} out`;
  return `${formatSpend(cost)}, ${tokens}${cost.estimated ? " (estimated)" : ""}`;
}

export function formatTests(tests: TestCounts): string {
  return `${tests.passed} passed, ${tests.failed} failed, ${tests.skipped} skipped`;
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  if (bytes < 1024 ** 2) return `${(bytes / 1024).toFixed(1)} KB`;
  return bytes < 1024 ** 3 ? `${(bytes / 1024 ** 2).toFixed(1)} MB` : `${(bytes / 1024 ** 3).toFixed(1)} GB`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
