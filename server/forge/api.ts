import { z } from "zod";
import { JSON_FORMAT, readTable } from "@/server/base/tables";
import { oneLine } from "@/server/base/visible";
import { exchange, type Reply, type Way } from "@/server/outbound/exchange";
import { ForgeError } from "./errors";

const TIMEOUT_MS = 30_000;
const MAX_REPLY_BYTES = 16 * 1024 * 1024;
const MAX_PAGES = 50;
const PASSING_STATUSES = [408, 500, 502, 503, 504];
const ADVICE: Record<number, string> = {
  401: "Store a token that is still valid.",
  403: "Check the token's scopes, and what its user may do in the repository.",
  404: "Check the repository's name, and that the token may see it.",
};

/** What a client needs to reach one repository. */
export interface Access {
  /** The forge's own address, with no slash at its end. */
  url: string;
  repository: string;
  token: string;
  way: Way;
  signal?: AbortSignal | undefined;
  /** Runs just before each request that changes something, and holds it back by throwing. */
  beforeChange?: (() => Promise<void>) | undefined;
  /** Shares a rate limit with every process that uses the connection. */
  quiet?: { remainingMs(): number; keepFor(ms: number): Promise<void> };
}

/** How one kind of forge is spoken to. */
export interface Manners {
  title: string;
  root: string;
  headers: Record<string, string>;
  /** The query that asks for the largest page. */
  pageSize: Query;
  /** The wait that a refusal asks for, if it is a rate limit. */
  rateLimitMs(reply: Reply, message: string): number | undefined;
}

export type Query = Record<string, string | number>;
type Method = "POST" | "PUT" | "PATCH" | "DELETE";

export interface Api {
  get<Value>(path: string, shape: z.ZodType<Value>, query?: Query): Promise<Value>;
  /** Undefined for a 404. */
  find<Value>(path: string, shape: z.ZodType<Value>, query?: Query): Promise<Value | undefined>;
  /** Every page, or only the first `pages`. */
  list<Item>(path: string, shape: z.ZodType<Item>, query?: Query, pages?: number): Promise<Item[]>;
  send<Value = unknown>(method: Method, path: string, body?: object, shape?: z.ZodType<Value>): Promise<Value>;
}

/** A forge's "no", with its own words apart from Belay's. */
export class Refusal extends ForgeError {
  readonly said: string;

  constructor(message: string, status: number, said: string) {
    super(message, { retry: false, status });
    this.said = said;
  }
}

/** For `.catch`: a refusal with one of these statuses becomes a value. */
export function refusalWith(...statuses: number[]): (error: unknown) => Refusal {
  return (error) => {
    if (error instanceof Refusal && statuses.includes(error.status ?? 0)) return error;
    throw error;
  };
}

export function apiOf(access: Access, manners: Manners): Api {
  const { title, root } = manners;

  async function request(method: Method | "GET", path: string, query: Query, body?: object): Promise<Reply> {
    const quietMs = access.quiet?.remainingMs() ?? 0;
    if (quietMs > 0) throw rateLimited(quietMs);
    if (method !== "GET") await access.beforeChange?.();
    const search = new URLSearchParams(Object.entries(query).map(([name, value]) => [name, String(value)])).toString();
    const result = await exchange(
      {
        url: `${root}${path}${search && `?${search}`}`,
        method,
        headers: { ...manners.headers, ...(body && { "content-type": "application/json" }) },
        body: body && asciiJson(body),
        timeoutMs: TIMEOUT_MS,
        maxBytes: MAX_REPLY_BYTES,
        signal: access.signal ?? new AbortController().signal,
      },
      access.way,
    );
    if (result.kind !== "reply") {
      const facts = { retry: !result.lasting, mayHaveArrived: result.kind === "lost" };
      throw new ForgeError(`${title} did not answer: ${result.problem}.`, facts);
    }
    if (result.reply.status < 300) return result.reply;
    throw await failureOf(`${method} ${path}`, result.reply);
  }

  async function failureOf(call: string, reply: Reply): Promise<ForgeError> {
    const { status } = reply;
    const said = oneLine(saidIn(reply).replaceAll(access.token, "[secret]"), 300).replace(/\.$/, "");
    const limitMs = manners.rateLimitMs(reply, said);
    if (limitMs !== undefined) {
      await access.quiet?.keepFor(limitMs);
      return rateLimited(limitMs, status);
    }
    const problem = `${title} answered ${status} to ${call}${said && ` (${said})`}.`;
    if (PASSING_STATUSES.includes(status) || status > 504) {
      return new ForgeError(problem, { retry: true, status, retryAfterMs: retryAfterMs(reply), mayHaveArrived: true });
    }
    const advice = status < 400 ? "The repository may have moved. Connect it at its new address." : ADVICE[status];
    return new Refusal(advice ? `${problem} ${advice}` : problem, status, said);
  }

  function rateLimited(ms: number, status?: number): ForgeError {
    const message = `${title}'s rate limit is reached. It asks for a wait of ${Math.ceil(ms / 1000)} s.`;
    return new ForgeError(message, { retry: true, status, retryAfterMs: ms, isRateLimit: true });
  }

  function read<Value>(reply: Reply, shape: z.ZodType<Value>, path: string): Value {
    const parsed = shape.safeParse(jsonOf(reply));
    if (parsed.success) return parsed.data;
    const fault = reply.truncated ? "is over 16 MB" : "is not what its API gives";
    const message = `${title}'s answer to ${path} ${fault}. Check the connection's kind and address.`;
    throw new ForgeError(message, { retry: false, status: reply.status, mayHaveArrived: true });
  }

  const get: Api["get"] = async (path, shape, query = {}) => read(await request("GET", path, query), shape, path);

  return {
    get,
    find: (path, shape, query) => get(path, shape, query).catch((error) => void refusalWith(404)(error)),
    send: async <Value>(method: Method, path: string, body?: object, shape?: z.ZodType<Value>) =>
      read(await request(method, path, {}, body), shape ?? z.any(), path),

    // Pages are asked for by number. The address in a Link header could lead the token to another host.
    async list<Item>(path: string, shape: z.ZodType<Item>, query: Query = {}, pages?: number): Promise<Item[]> {
      const items: Item[] = [];
      for (let page = 1; page <= MAX_PAGES; page++) {
        const reply = await request("GET", path, { ...query, ...manners.pageSize, page });
        const found = read(reply, z.array(shape).nullable(), path) ?? [];
        items.push(...found);
        if (found.length === 0 || page === pages || !hasMore(reply, items.length)) return items;
      }
      throw new ForgeError(`${title} lists over ${MAX_PAGES} pages at ${path}.`, { retry: false });
    },
  };
}

/** Gitea 1.25 damages a character of several bytes that falls on the edge of its buffer. An escape comes through. */
function asciiJson(value: object): string {
  return JSON.stringify(value).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Some of Gitea's lists give only their total. */
function hasMore({ headers }: Reply, soFar: number): boolean {
  return (
    /rel="next"/.test(headers.link ?? "") || Boolean(headers["x-next-page"]) || Number(headers["x-total-count"]) > soFar
  );
}

/** The forge's own clock, so that a skewed one here does not shorten a wait. */
function nowAt({ headers }: Reply): number {
  return Date.parse(headers.date ?? "") || Date.now();
}

export function retryAfterMs(reply: Reply): number | undefined {
  const header = reply.headers["retry-after"]?.trim() ?? "";
  if (/^\d+$/.test(header)) return Number(header) * 1000;
  const ms = header.includes(":") ? Date.parse(header) - nowAt(reply) : Number.NaN;
  return Number.isNaN(ms) ? undefined : Math.max(ms, 0);
}

/** For a header that holds a time in Unix seconds. */
export function msUntil(reply: Reply, header: string): number | undefined {
  const seconds = reply.headers[header]?.trim() ?? "";
  return /^\d+$/.test(seconds) ? Math.max(Number(seconds) * 1000 - nowAt(reply), 1000) : undefined;
}

function jsonOf({ body }: Reply): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(body));
  } catch {
    return undefined;
  }
}

function saidIn({ body }: Reply): string {
  const { message, error, errors } = readTable(JSON_FORMAT, new TextDecoder().decode(body)) ?? {};
  return wordsOf([message ?? error, errors]).join(": ");
}

function wordsOf(value: unknown): string[] {
  if (typeof value === "string") return value ? [value] : [];
  if (typeof value !== "object" || value === null) return [];
  return "message" in value ? wordsOf(value.message) : Object.values(value).flatMap(wordsOf);
}
