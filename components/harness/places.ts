export function filesHref(version: number): string {
  return `/harness/files?version=${version}`;
}

export function diffHref(from: number, to: number): string {
  return `/harness/diff?from=${from}&to=${to}`;
}
