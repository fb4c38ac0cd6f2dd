// The package exports this as `belay/client`. It is built by itself, so it imports only packages and the router's type.
import {
  createTRPCClient,
  httpLink,
  httpSubscriptionLink,
  isTRPCClientError,
  splitLink,
  type TRPCClient,
} from "@trpc/client";
import type { inferRouterInputs, inferRouterOutputs } from "@trpc/server";
import { EventSource } from "eventsource";
import type { AppRouter } from "./router";

export type BelayClient = TRPCClient<AppRouter>;
/** As in `Inputs["runs"]["start"]`. */
export type Inputs = inferRouterInputs<AppRouter>;
export type Outputs = inferRouterOutputs<AppRouter>;

export interface ClientOptions {
  /** Such as `http://127.0.0.1:4400`. */
  url: string;
  /** From `belay token create NAME`. */
  token: string;
}

export function createClient({ url, token }: ClientOptions): BelayClient {
  const endpoint = `${url.replace(/\/+$/, "")}/api/trpc`;
  const headers = { authorization: `Bearer ${token}` };
  return createTRPCClient<AppRouter>({
    links: [
      splitLink({
        condition: ({ type }) => type === "subscription",
        true: httpSubscriptionLink({
          url: endpoint,
          EventSource,
          eventSourceOptions: {
            fetch: (to, init) => fetch(to, { ...init, headers: { ...init?.headers, ...headers } }),
          },
        }),
        false: httpLink({ url: endpoint, headers }),
      }),
    ],
  });
}

/** Every item of a paged list. A page is asked for only once the one before is used up. */
export async function* everyItem<Item>(
  read: (cursor: string | undefined) => Promise<{ items: Item[]; nextCursor: string | null }>,
): AsyncGenerator<Item, void> {
  let cursor: string | undefined;
  do {
    const page = await read(cursor);
    yield* page.items;
    cursor = page.nextCursor ?? undefined;
  } while (cursor !== undefined);
}

/** The HTTP status with which Belay refused a call. Undefined for any other error, as when no answer came. */
export function statusOf(error: unknown): number | undefined {
  return isTRPCClientError<AppRouter>(error) ? error.data?.httpStatus : undefined;
}
