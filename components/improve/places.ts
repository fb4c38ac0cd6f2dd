export function improveHref(project: string): string {
  return `/improve?project=${project}`;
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
