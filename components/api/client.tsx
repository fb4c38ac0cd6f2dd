"use client";

import "./no-eval";
import { MutationCache, QueryCache, QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { createTRPCClient, httpLink, httpSubscriptionLink, splitLink, type TRPCClient } from "@trpc/client";
import { createTRPCContext } from "@trpc/tanstack-react-query";
import { useState, type ReactNode } from "react";
import { signInAgain } from "@/components/sign-in/requests";
import type { AppRouter } from "@/server/api/router";
import { statusOf } from "./failure";

const URL = "/api/trpc";

/** How often a list asks again. A hidden tab does not ask. */
export const POLL_MS = 3000;

const { TRPCProvider, useTRPC, useTRPCClient } = createTRPCContext<AppRouter>();
export { useTRPC, useTRPCClient };

/** With `project`, every call names it. A procedure that is about no project ignores that. */
export function ApiProvider({ project, children }: { project?: string | undefined; children: ReactNode }): ReactNode {
  const [queryClient] = useState(newQueryClient);
  const [trpcClient] = useState(() => newTrpcClient(project));
  return (
    <QueryClientProvider client={queryClient}>
      <TRPCProvider trpcClient={trpcClient} queryClient={queryClient}>
        {children}
      </TRPCProvider>
    </QueryClientProvider>
  );
}

function newTrpcClient(project: string | undefined): TRPCClient<AppRouter> {
  return createTRPCClient<AppRouter>({
    links: [
      () =>
        ({ op, next }) =>
          next(project ? { ...op, input: { project, ...(op.input as object | undefined) } } : op),
      splitLink({
        condition: ({ type }) => type === "subscription",
        true: httpSubscriptionLink({ url: URL }),
        false: httpLink({ url: URL }),
      }),
    ],
  });
}

function newQueryClient(): QueryClient {
  return new QueryClient({
    queryCache: new QueryCache({ onError: signInIfNeeded }),
    mutationCache: new MutationCache({ onError: signInIfNeeded }),
    // Belay is often on this machine, where it answers although the browser is offline.
    defaultOptions: {
      queries: { networkMode: "always", retry: (failures, error) => failures < 1 && (statusOf(error) ?? 500) >= 500 },
      mutations: { networkMode: "always" },
    },
  });
}

function signInIfNeeded(error: unknown): void {
  if (statusOf(error) === 401) signInAgain();
}
