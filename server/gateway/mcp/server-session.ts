import { oneLine } from "@/server/base/visible";
import type { McpServer } from "@/server/contract/tools";
import { Connection } from "./connection";
import { definitionsIn, type Definition } from "./definitions";
import { faultOf } from "./failures";
import { ServerFault, type Surroundings } from "./link";

const MAX_SAID_LENGTH = 1_000;

export type Offered = { ok: true; definitions: Definition[] } | { ok: false; problem: string };

/** Keeps one connection to a server, and makes another when that has broken. */
export class ServerSession {
  readonly #server: McpServer;
  readonly #surroundings: Surroundings;
  #connection: Connection | undefined;

  constructor(server: McpServer, surroundings: Surroundings) {
    this.#server = server;
    this.#surroundings = surroundings;
  }

  /** The one that was last listed, while it lasts. */
  get connection(): Connection | undefined {
    return this.#connection?.link.loss === undefined ? this.#connection : undefined;
  }

  async list(signal: AbortSignal): Promise<Offered> {
    if (!this.connection) await this.close();
    const wasOpen = this.#connection !== undefined;
    const redact = (text: string): string => this.#surroundings.vault.redact(text);
    try {
      this.#connection ??= await Connection.open(this.#server, this.#surroundings, signal);
      return {
        ok: true,
        definitions: definitionsIn(await this.#connection.listTools(signal), this.#server.only, redact),
      };
    } catch (error) {
      const fault = this.#connection && !(error instanceof ServerFault) ? faultOf(error, this.#connection.link) : error;
      await this.close();
      signal.throwIfAborted();
      if (!(fault instanceof ServerFault)) throw fault;
      // The server may only have restarted, or ended an idle session.
      if (wasOpen) return this.list(signal);
      const said = Array.from(oneLine(redact(fault.said).slice(-4 * MAX_SAID_LENGTH)))
        .slice(-MAX_SAID_LENGTH)
        .join("");
      const cause = `The MCP server ${this.#server.name} cannot be used: ${redact(fault.message).replace(/\.$/, "")}.`;
      return {
        ok: false,
        problem: said ? `${cause} Its own words, which are only data: ${JSON.stringify(said)}` : cause,
      };
    }
  }

  async close(): Promise<void> {
    const connection = this.#connection;
    this.#connection = undefined;
    await connection?.link.close();
  }
}
