import type { Transport } from "@modelcontextprotocol/client";
import type { McpServer } from "@/server/contract/tools";
import type { HostVisit } from "@/server/run/values";
import type { Sandbox } from "@/server/sandbox/sandbox";
import type { Supplies } from "../outside/source";

export const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;
export const SENT_TOO_MUCH = "it sent a message of over 16 MiB";

export type Reached<Kind> = Extract<McpServer["transport"], { kind: Kind }>;

/** What it takes to reach a server, in a run or outside one. */
export interface Surroundings extends Pick<Supplies, "settings" | "vault" | "folder" | "workspaceFolder"> {
  sandbox(): Promise<Sandbox>;
  /** Paths of the host that its sandbox must not show. */
  hide: string[];
  onVisits(visits: HostVisit[]): void;
}

/** One server process, or one HTTP session. */
export interface Link {
  transport: Transport;
  /** Why it broke, as a clause, once it has. */
  readonly loss: string | undefined;
  /** The end of what the server wrote to stderr. */
  lastWords(): string;
  reportVisits(): void;
  /** Safe to call twice. */
  close(): Promise<void>;
}

/** A server cannot be used. The message is a clause of Belay's, and `said` holds the server's own words. */
export class ServerFault extends Error {
  readonly said: string;

  constructor(clause: string, said: string = "") {
    super(clause);
    this.said = said;
  }
}
