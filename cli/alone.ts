import { createTRPCClient, localLink, type TRPCClient } from "@trpc/client";
import { appRouter, type AppRouter } from "@/server/api/router";
import { ensureHomeOrganisation } from "@/server/auth/caller";
import { operatorIn } from "@/server/auth/organisations";
import { openJournal, type Journal } from "@/server/journal/journal";
import type { Settings } from "@/server/machine/settings";

/** Opens the database, and the API over it, in this process. The caller closes `journal`. */
export async function connectAlone(
  settings: Settings,
  organisation?: string,
): Promise<{ api: TRPCClient<AppRouter>; settings: Settings; journal: Journal }> {
  const journal = await openJournal(settings);
  await ensureHomeOrganisation(journal.database);
  const caller = await operatorIn(journal.database, organisation).catch(async (error: unknown) => {
    await journal.close();
    throw error;
  });
  const context = { settings, journal, caller };
  const api = createTRPCClient<AppRouter>({
    links: [localLink({ router: appRouter, createContext: async () => context })],
  });
  return { api, settings, journal };
}
