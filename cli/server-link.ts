import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { json as parsedJson, text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { TRPCClientError, type Operation, type TRPCLink } from "@trpc/client";
import { observable } from "@trpc/server/observable";
import type { AppRouter } from "@/server/api/router";
import { BelayError, codeOf, messageOf } from "@/server/base/errors";
import { ORGANISATION_HEADER } from "@/server/base/organisation-header";
import { tell } from "./output";

const MAX_WAITS = 3;
const MAX_WAIT_SECONDS = 60;

type Answer = { result: { data: unknown } } | { error: object };

/** tRPC over node:http. tRPC's own link needs `fetch`, which takes Node longer to load than a verb takes to run. */
export function serverLink(url: string, token: string, organisation: string = ""): TRPCLink<AppRouter> {
  const headers = {
    authorization: `Bearer ${token}`,
    "content-type": "application/json",
    ...(organisation && { [ORGANISATION_HEADER]: Buffer.from(organisation).toString("base64url") }),
  };
  return () =>
    ({ op }) =>
      observable((observer) => {
        send(url, headers, op).then(
          (answer) => {
            if (!("result" in answer)) return observer.error(TRPCClientError.from(answer));
            observer.next({ result: answer.result });
            observer.complete();
          },
          (error: Error) => observer.error(TRPCClientError.from(error)),
        );
      });
}

async function send(url: string, headers: Record<string, string>, op: Operation, waits: number = 0): Promise<Answer> {
  const { type, path, input, signal } = op;
  const { request } = await (/^https:/i.test(url) ? import("node:https") : import("node:http"));
  const json: string | undefined = JSON.stringify(input);
  const isQuery = type === "query";
  const query = isQuery && json !== undefined ? `?input=${encodeURIComponent(json)}` : "";
  let response: IncomingMessage;
  let body: string;
  try {
    const sent = request(`${url}/api/trpc/${path}${query}`, {
      method: isQuery ? "GET" : "POST",
      headers,
      signal: signal ?? undefined,
      // A kept connection that the server has just closed would fail a call that never reached it.
      agent: false,
    });
    // A server that refuses a body early may close before it is all written.
    sent.on("error", () => {}).end(isQuery ? undefined : json);
    [response] = (await once(sent, "response")) as [IncomingMessage];
    body = await text(response);
  } catch (error) {
    throw unreachable(url, error);
  }
  const seconds = response.statusCode === 429 ? Number(response.headers["retry-after"]) : NaN;
  if (seconds <= MAX_WAIT_SECONDS && waits < MAX_WAITS) {
    tell(`belay: the server's rate limit is met. Waiting ${seconds} s.`);
    await sleep(seconds * 1000, undefined, { signal: signal ?? undefined });
    return send(url, headers, op, waits + 1);
  }
  const answer = response.headers["content-type"]?.includes("json") ? answerIn(body) : undefined;
  if (answer) return answer;
  throw new Error(`${url} answered ${response.statusCode}, and not as Belay would. Correct BELAY_URL.`);
}

/** Sends bytes to a route outside tRPC, and gives its JSON answer. */
export async function postStream(
  { url, token }: { url: string; token: string },
  path: string,
  bytes: AsyncIterable<Buffer>,
): Promise<Record<string, unknown>> {
  const { request } = await (/^https:/i.test(url) ? import("node:https") : import("node:http"));
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/octet-stream" };
  const sent = request(url + path, { method: "POST", headers, agent: false });
  // A failure here also ends the request, and a refusal may come before the last byte.
  pipeline(bytes, sent).catch(() => {});
  const [response] = (await once(sent, "response").catch((error: unknown) =>
    Promise.reject(unreachable(url, error)),
  )) as [IncomingMessage];
  const answer = (await parsedJson(response).catch(() => ({}))) as { message?: string };
  sent.destroy();
  const { statusCode = 500 } = response;
  if (statusCode < 300) return answer;
  const fallback = `${url} answered the upload with ${statusCode}. A proxy in front of Belay may limit its size or time.`;
  throw new BelayError(statusCode < 500 ? "bad_input" : "setup", answer.message ?? fallback);
}

function unreachable(url: string, error: unknown): Error {
  const cause = codeOf(error) ?? messageOf(error);
  return new Error(
    `Cannot reach Belay at ${url} (${cause}). Start it with "belay up", or correct BELAY_URL if you set it.`,
  );
}

function answerIn(body: string): Answer | undefined {
  try {
    const answer = JSON.parse(body) as Answer;
    return "result" in answer || "error" in answer ? answer : undefined;
  } catch {
    return undefined;
  }
}
