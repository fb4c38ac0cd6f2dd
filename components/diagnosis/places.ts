import { SCOPES, type Scope } from "@/server/run/diagnosis";

export const SCOPE_WORDS: Record<Scope, string> = { work: "Runs", part: "Stages and children", trial: "Eval trials" };

export function scopeIn(query: Pick<URLSearchParams, "get">): Scope {
  return SCOPES.find((scope) => scope === query.get("scope")) ?? "work";
}

function withQuery(path: string, scope: Scope, project: string | undefined): string {
  const query = new URLSearchParams({ ...(scope !== "work" && { scope }), ...(project && { project }) }).toString();
  return query ? `${path}?${query}` : path;
}

export function overviewHref(scope: Scope): string {
  return withQuery("/diagnosis", scope, undefined);
}

/** `project` is for a link from a page that is in none. */
export function patternHref(key: string, scope: Scope = "work", project?: string): string {
  return withQuery(`/diagnosis/patterns/${key}`, scope, project);
}
