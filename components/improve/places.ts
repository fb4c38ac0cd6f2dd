export function improveHref(query: { project?: string; suite?: string } = {}): string {
  const search = new URLSearchParams(query).toString();
  return search ? `/improve?${search}` : "/improve";
}

export function loopHref(id: string): string {
  return `/improve/loops/${id}`;
}

export function proposalHref(id: string): string {
  return `/improve/proposals/${id}`;
}

export function canaryHref(id: string): string {
  return `/improve/canaries/${id}`;
}
