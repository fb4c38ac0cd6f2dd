import type { IncomingMessage, ServerResponse } from "node:http";
import { planFailure } from "@/server/models/chatgpt/plan";
import { Exchange, MAX_STREAM_BYTES, type SeenResponse } from "@/server/models/exchange";
import { DID_NOT_WAIT, explainFailure, failure, GREW_PAST, mayBeBilled } from "@/server/models/failures";
import type { Endpoint } from "@/server/models/providers";
import type { ModelFailure } from "@/server/run/values";
import type { Operation } from "./operations";
import { Refusal } from "./refusal";
import { relay } from "./relay";
import { upstreamHeaders } from "./upstream";

/** One request of an agent's, with where it goes. */
export interface Passage {
  request: IncomingMessage;
  response: ServerResponse;
  operation: Operation;
  endpoint: Endpoint;
  /** The key is the token of a ChatGPT plan. */
  onPlan: boolean;
  idleSeconds: number;
  /** Aborts when the agent hangs up or is dismissed. */
  signal: AbortSignal;
}

export interface Forwarded {
  seen: SeenResponse | undefined;
  /** What a reply without its end means. `inStream` is an error that the provider sent in its place. */
  explain(inStream: unknown): { failure: ModelFailure; mayBeBilled: boolean };
  /** Ends the agent's response as the provider's ended, or throws a `Refusal` when there was none to pass on. */
  finish(): void;
}

/** Sends the request and relays the answer, all but its end: an agent must not act on a reply that is not yet metered. */
export async function forward(
  { request, response, operation, endpoint, onPlan, idleSeconds, signal }: Passage,
  body: Buffer<ArrayBuffer> | undefined,
  onChunk?: (chunk: Uint8Array) => void,
): Promise<Forwarded> {
  const exchange = new Exchange(idleSeconds, signal);
  const wasSent = !signal.aborted;
  let error: unknown;
  try {
    signal.throwIfAborted();
    const headers = upstreamHeaders(endpoint, request.headers);
    const from = await exchange.fetch(endpoint.baseUrl + operation.path, { method: operation.method, headers, body });
    const isRedirect = from.status >= 300 && from.status < 400;
    if (!isRedirect) await relay({ from, to: response, key: endpoint.key, signal: exchange.signal, onChunk });
  } catch (thrown) {
    error = thrown;
  } finally {
    exchange.close();
  }

  const seen = exchange.response();
  const cutBy = error === undefined ? undefined : signal.aborted ? "agent" : exchange.endedBy;
  const cuts = {
    agent: `The agent ${DID_NOT_WAIT} of ${endpoint.id}.`,
    silence: `${endpoint.id} sent nothing for ${idleSeconds} s. Raise BELAY_MODEL_IDLE_SECONDS for a slow model.`,
    size: `The reply of ${endpoint.id} ${GREW_PAST} ${MAX_STREAM_BYTES / 1024 / 1024} MiB.`,
  };
  return {
    seen,
    explain(inStream) {
      const cause = inStream ?? error ?? new Error("it ended early");
      const why = cutBy && !inStream ? failure("unavailable", cuts[cutBy]) : explainFailure(endpoint, seen, cause);
      return { failure: onPlan ? planFailure(why) : why, mayBeBilled: wasSent && mayBeBilled(why, seen, cause) };
    },
    finish() {
      // The operator's URL is not the agent's to know.
      if (!response.headersSent) {
        throw seen
          ? new Refusal(
              "refused",
              `The provider redirects. The operator must set ${endpoint.urlVariable} to its final address.`,
            )
          : new Refusal("unreachable", "The provider gave no answer.");
      }
      if (error === undefined) response.end();
      // What was written still goes out, and the missing last chunk tells the client that the reply broke off.
      else response.socket?.end();
    },
  };
}
