export const FORGE_KINDS = ["gitea", "github", "gitlab"] as const;
export type ForgeKind = (typeof FORGE_KINDS)[number];

export const FORGE_TITLES: Record<ForgeKind, string> = { gitea: "Gitea", github: "GitHub", gitlab: "GitLab" };

/** The kind that a well-known host is. */
export function kindAt(url: string): ForgeKind | undefined {
  const host = /^\s*https?:\/\/([^/:]+)/i.exec(url)?.[1]?.toLowerCase() ?? "";
  if (/^(codeberg\.org$|forgejo\.)/.test(host)) return "gitea";
  return FORGE_KINDS.find((kind) => host.startsWith(`${kind}.`));
}

export const FORGE_NAME = /^[a-z\d][a-z\d-]{0,39}$/;
export const MAX_FORGES = 20;
export const MAX_TARGETS = 20;

/** The project secret that holds a connection's token. */
export function tokenSecretOf(connection: string): string {
  return `FORGE_${connection.toUpperCase().replaceAll("-", "_")}_TOKEN`;
}

export function isTokenSecret(name: string): boolean {
  return /^FORGE_\w+_TOKEN$/.test(name);
}

/** Where a connection's webhooks arrive. */
export function forgeHookPath(connectionId: string): string {
  return `/api/hooks/forges/${connectionId}`;
}
