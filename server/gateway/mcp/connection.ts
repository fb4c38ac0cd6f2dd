import { Client, type CallToolResult, type Tool } from "@modelcontextprotocol/client";
import { z } from "zod";
import { BelayError } from "@/server/base/errors";
import type { Args, McpServer } from "@/server/contract/tools";
import { faultOf } from "./failures";
import { openHttpLink } from "./http-link";
import { ServerFault, type Link, type Surroundings } from "./link";
import { openStdioLink } from "./stdio-link";

const ANSWER_TIMEOUT_MS = 60_000;
/** How long a program may ignore the question for its revisions before it is taken for an older server. */
const STDIO_PROBE_MS = 10_000;
/** Progress restarts a call's timeout until this has passed. */
export const LONGEST_CALL_MS = 30 * 60_000;
const MAX_PAGES = 100;
const MAX_LISTED = 2_000;
const MAX_LIST_CHARACTERS = 16_000_000;
const KEY_IN_META = "belay/idempotency-key";

// Looser than the SDK's, where one odd tool would cost the whole list.
const pageSchema = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

export interface Call {
  name: string;
  input: Args;
  args: Args;
  key?: string;
  timeoutMs: number;
}

/** A server after the handshake, in whichever revision of the protocol it speaks. */
export class Connection {
  readonly link: Link;
  readonly #client: Client;

  private constructor(link: Link, mode: "auto" | "legacy", probeMs: number) {
    this.link = link;
    // With no capabilities, requests for sampling, elicitation and roots are declined. To fulfil one, the SDK would send the call again.
    this.#client = new Client(
      { name: "belay", version: "1" },
      { versionNegotiation: { mode, probe: { timeoutMs: probeMs } }, inputRequired: { autoFulfill: false } },
    );
  }

  /** Rejects with a `ServerFault` when the server is the cause. */
  static async open(
    server: McpServer,
    surroundings: Surroundings,
    signal: AbortSignal,
    mode: "auto" | "legacy" = "auto",
  ): Promise<Connection> {
    const { name, transport } = server;
    const isProgram = transport.kind === "stdio";
    const opening = isProgram
      ? openStdioLink(name, transport, surroundings, signal)
      : openHttpLink(transport, surroundings);
    const link = await opening.catch((error: unknown) => {
      throw error instanceof BelayError ? new ServerFault(error.message) : error;
    });
    const connection = new Connection(link, mode, isProgram ? STDIO_PROBE_MS : ANSWER_TIMEOUT_MS);
    const hangUp = (): void => void link.transport.close();
    signal.addEventListener("abort", hangUp);
    try {
      signal.throwIfAborted();
      await connection.#client.connect(link.transport, { timeout: ANSWER_TIMEOUT_MS, signal });
      return connection;
    } catch (error) {
      const fault = faultOf(error, link);
      const hasExited = isProgram && link.loss !== undefined;
      await link.close();
      signal.throwIfAborted();
      // Some older servers exit when their first message is not `initialize`.
      if (hasExited && mode === "auto") return await Connection.open(server, surroundings, signal, "legacy");
      throw fault;
    } finally {
      signal.removeEventListener("abort", hangUp);
    }
  }

  /** Always asks the server. The SDK's own list would come from a cache for as long as the server likes. */
  async listTools(signal: AbortSignal): Promise<unknown[]> {
    const tools: unknown[] = [];
    const deadline = Date.now() + ANSWER_TIMEOUT_MS;
    let characters = 0;
    let cursor: string | undefined;
    let first: string | undefined;
    for (let pages = 0; pages < MAX_PAGES; pages++) {
      const request = { method: "tools/list", params: cursor === undefined ? {} : { cursor } };
      const page = await this.#client.request(request, pageSchema, { timeout: deadline - Date.now(), signal });
      const json = JSON.stringify(page.tools);
      // A server that still means the end by an empty cursor answers it with its first page.
      if (cursor === "" && json === first) return tools;
      first ??= json;
      characters += json.length;
      if (tools.length + page.tools.length > MAX_LISTED || characters > MAX_LIST_CHARACTERS) {
        throw new ServerFault(`it lists over ${MAX_LISTED} tools, or over 16 MB of them`);
      }
      tools.push(...page.tools);
      cursor = page.nextCursor ?? undefined;
      // An empty cursor is a cursor since 2026-07-28. Before that, servers wrote it for the end.
      if (cursor === undefined || (cursor === "" && this.#client.getProtocolEra() !== "modern")) return tools;
    }
    throw new ServerFault(`its list of tools has over ${MAX_PAGES} pages`);
  }

  async callTool({ name, input, args, key, timeoutMs }: Call, signal: AbortSignal): Promise<CallToolResult> {
    const overall = new AbortController();
    const longestMs = Math.max(LONGEST_CALL_MS, timeoutMs);
    const timer = setTimeout(() => overall.abort(), longestMs);
    try {
      return await this.#client.callTool(
        { name, arguments: args, _meta: key === undefined ? undefined : { [KEY_IN_META]: key } },
        {
          // Without a definition the SDK sends a call again after a header mismatch.
          toolDefinition: { name, inputSchema: input as Tool["inputSchema"] },
          headers: key === undefined ? undefined : { "Idempotency-Key": key },
          timeout: timeoutMs,
          resetTimeoutOnProgress: true,
          onprogress: () => {},
          signal: AbortSignal.any([signal, overall.signal]),
        },
      );
    } catch (error) {
      throw overall.signal.aborted ? new ServerFault(`it was not done after ${longestMs / 60_000} minutes`) : error;
    } finally {
      clearTimeout(timer);
    }
  }
}
