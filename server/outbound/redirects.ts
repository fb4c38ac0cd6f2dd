import { unescape } from "node:querystring";
import { type Incoming, NoAnswer, type Outgoing, send } from "./send";
import type { Reach } from "./way";

const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];

/** Whether to follow a redirect. When it is not followed, the redirect is the reply. */
export type Follows = (to: URL, redirect: Incoming) => boolean;

/** `send`, and again for each redirect. The request's headers go to its first origin only. */
export async function sendAndFollow(
  first: Omit<Outgoing, "url"> & { url: string },
  reach: Reach,
  follows: Follows,
): Promise<Incoming> {
  let url = URL.parse(first.url);
  let headers = { ...(url && loginOf(url)), ...first.headers };
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    if (!url || !/^https?:$/.test(url.protocol)) {
      throw new NoAnswer("it leads to no web address", { sent: hops > 0, lasting: true });
    }
    const reply: Incoming = await send({ ...first, url, headers }, reach).catch((error: NoAnswer) => {
      throw hops > 0 ? new NoAnswer(error.message, { sent: true, lasting: error.lasting }) : error;
    });
    if (!REDIRECTS.includes(reply.status) || !reply.headers.location) return reply;
    // A header is read as Latin-1, and servers write UTF-8.
    const next: URL | null = URL.parse(Buffer.from(reply.headers.location, "latin1").toString(), url.href);
    if (next && !follows(next, reply)) return reply;
    reply.body.destroy();
    if (next?.origin !== url.origin) headers = {};
    url = next;
  }
  throw new NoAnswer(`it redirects over ${MAX_REDIRECTS} times`, { sent: true, lasting: true });
}

export function onlyReads(method: string): boolean {
  return method === "GET" || method === "HEAD";
}

function loginOf({ username, password }: URL): { authorization?: string } {
  const login = Buffer.from(`${unescape(username)}:${unescape(password)}`).toString("base64");
  return username || password ? { authorization: `Basic ${login}` } : {};
}
