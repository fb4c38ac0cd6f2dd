import type { inferRouterOutputs } from "@trpc/server";
import type { AppRouter } from "@/server/api/router";

/** What each procedure answers, as a page receives it. */
export type Outputs = inferRouterOutputs<AppRouter>;
