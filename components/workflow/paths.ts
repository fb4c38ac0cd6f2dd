function withQuery(path: string, query: Record<string, string | undefined>): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => entry[1] !== undefined);
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

/** It begins from a saved workflow, a template, the text of a run, or nothing. */
export function editorPath(query: { name?: string; template?: string; from?: string; project?: string } = {}): string {
  return withQuery("/workflows/edit", query);
}

export function boardPath(query: { workflow?: string; project?: string }): string {
  return withQuery("/board", query);
}

/** The graph of a workflow's run, with a stage chosen: by its name, or by the id of one of its runs. */
export function stagePath(runId: string, stage: string): string {
  return withQuery(`/runs/${runId}`, { stage });
}
