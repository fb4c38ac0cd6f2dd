import type { Database } from "@/server/database/connect";
import { outlastOutage } from "@/server/database/outlast";
import type { Settings } from "@/server/machine/settings";
import { hostRules, matchesAny, parseTarget } from "@/server/outbound/host-rules";
import type { RunEvent } from "@/server/run/events";
import type { RunState } from "@/server/run/state";
import { teach, teachAll } from "./known";
import { operatorSecretOf } from "./operator-secrets";
import { redactEvent } from "./redaction/data";
import { Redactor } from "./redaction/redactor";
import { openRunSecrets } from "./run-secrets";
import { openSecrets, type OpenSecret } from "./store";
import { faultOfValue } from "./value";

const DEFAULT_PORTS: Record<string, number> = { "http:": 80, "https:": 443, "postgres:": 5432, "postgresql:": 5432 };

export type Revealed = { ok: true; value: string } | { ok: false; problem: string };

/** The secrets that one run may use. */
export interface Vault {
  /** The value, if it may be sent to `destination`. With null it is for Belay's own use, and is sent nowhere. */
  reveal(name: string, destination: URL | null): Promise<Revealed>;
  /** Call it before cutting text short: half a secret is found only at the cuts that Belay marks. */
  redact(text: string): string;
  redactEvent(event: RunEvent): RunEvent;
  /** Knows every value that the project had when the vault was opened, or at any `reveal` since. */
  redactor: Redactor;
  /** The secrets could not be decrypted, so it cannot take them out of anything. */
  isLocked?: boolean;
}

/** A run, or, with no `runId`, someone who works on a project outside any run. */
export type VaultUser = Pick<RunState, "projectId" | "author"> & { runId?: string };

export async function openVault(settings: Settings, database: Database, user: VaultUser): Promise<Vault> {
  const store = { settings, database, projectId: user.projectId };
  const given = user.runId === undefined ? new Map<string, string>() : await openRunSecrets(store, user.runId);
  const stored = (): Promise<OpenSecret[]> => outlastOutage(() => openSecrets(store));
  return vaultOver(settings, { given, stored, isOperators: user.author.kind === "operator" });
}

export async function lockedVault(settings: Settings): Promise<Vault> {
  const vault = await vaultOver(settings, { given: new Map(), stored: async () => [], isOperators: false });
  return { ...vault, isLocked: true };
}

interface Sources {
  given: Map<string, string>;
  stored(): Promise<OpenSecret[]>;
  /** Whether this process's BELAY_SECRET_* count. */
  isOperators: boolean;
}

export async function vaultOver(settings: Settings, sources: Sources): Promise<Vault> {
  const { given, isOperators } = sources;
  const redactor = new Redactor();
  teach(redactor, given);
  await reload();

  async function reload(): Promise<OpenSecret[]> {
    const stored = await sources.stored();
    teachAll(redactor, stored, settings.env);
    return stored;
  }

  async function reveal(name: string, destination: URL | null): Promise<Revealed> {
    // Afresh each time, so that a new, rotated or removed secret counts at once.
    const stored = (await reload()).find((secret) => secret.name === name);
    const own = given.get(name) ?? (isOperators ? operatorSecretOf(settings.env, name) : undefined);
    const value = own ?? stored?.value;
    if (value === undefined) return { ok: false, problem: notSet(name, destination, isOperators) };
    const fault = faultOfValue(value);
    if (fault) return { ok: false, problem: `The secret ${name} ${fault}.` };
    teach(redactor, [[name, value]]);
    const problem = destination && refusalOf(name, own === undefined ? stored : undefined, destination, settings);
    return problem ? { ok: false, problem } : { ok: true, value };
  }

  return {
    reveal,
    redact: (text) => redactor.redact(text),
    redactEvent: (event) => redactEvent(redactor, event),
    redactor,
  };
}

function notSet(name: string, destination: URL | null, isOperators: boolean): string {
  const command = `belay secret set ${name}${destination ? ` --host ${destination.host}` : ""}`;
  const other = isOperators
    ? `, or start the run with BELAY_SECRET_${name}.`
    : `. BELAY_SECRET_${name} counts only when the operator's own command line starts the run.`;
  return `The secret ${name} is not set. Store it with "${command}"${other}`;
}

/** The operator's own secrets are bound to no hosts: the operator chose the contract that names them. */
function refusalOf(name: string, bound: OpenSecret | undefined, url: URL, settings: Settings): string | undefined {
  const target = parseTarget(`${url.hostname}:${url.port || DEFAULT_PORTS[url.protocol]}`);
  if (!target) return `The secret ${name} is not sent, because its destination has no valid host.`;
  const { listed, trusted } = hostRules({ hosts: bound?.hosts ?? [] }, [], settings.allowHosts);
  if (bound && !matchesAny(listed, target)) {
    const binding = bound.hosts.length > 0 ? `is bound to ${bound.hosts.join(", ")}` : "is bound to no host";
    // A database's host may be part of the secret itself.
    const where = url.protocol.startsWith("http") ? url.host : "this database";
    return `The secret ${name} ${binding}, and is not sent to ${where}. A person can set it again with other hosts.`;
  }
  if (url.protocol !== "http:" || matchesAny(trusted, target)) return undefined;
  return `The secret ${name} is not sent over plain http to ${url.host}. Use https, or list the host in BELAY_ALLOW_HOSTS.`;
}
