import { namesIn } from "./templates";
import { behavioursOf } from "./tool-names";
import type { ToolDeclaration } from "./tools";

/** Where a declaration's calls go: a method and a URL, a server's URL, or its command. */
export function actionOf(declaration: ToolDeclaration): string {
  if (declaration.kind === "http") return `${declaration.http.method} ${declaration.http.url}`;
  const { transport } = declaration;
  return transport.kind === "http" ? transport.url : transport.command;
}

/** Every URL that Belay may send a request to for it, as written. */
export function urlsOf(declaration: ToolDeclaration): string[] {
  const others = behavioursOf(declaration)
    .flatMap(({ preconditions, confirm, reconcile, dryRun }) => [...preconditions, confirm, reconcile, dryRun])
    .map((request) => request?.url);
  return [requestOf(declaration)?.url, ...others].filter((url) => url !== undefined);
}

export function secretsOf(declaration: ToolDeclaration): string[] {
  const behaviours = behavioursOf(declaration);
  const headers = [requestOf(declaration), ...behaviours.map(({ dryRun }) => dryRun)].flatMap((request) =>
    Object.values(request?.headers ?? {}),
  );
  const sent = [...urlsOf(declaration), ...headers]
    .flatMap(namesIn)
    .flatMap((name) => /^secrets\.(.+)/.exec(name)?.[1] ?? []);
  return [...new Set([...sent, ...behaviours.flatMap(({ confirm }) => confirm?.callback ?? [])])];
}

/** Nothing for a server in a sandbox. */
export function requestOf(declaration: ToolDeclaration): { url: string; headers: Record<string, string> } | undefined {
  if (declaration.kind === "http") return declaration.http;
  return declaration.transport.kind === "http" ? declaration.transport : undefined;
}
