import next from "next";
import { oidcSettingsOf } from "@/server/auth/oidc";
import { openSignIn } from "@/server/auth/sign-in";
import { newSecret } from "@/server/auth/tokens";
import { BelayError } from "@/server/base/errors";
import type { Journal } from "@/server/journal/journal";
import { packageRoot } from "@/server/machine/package-root";
import type { Settings } from "@/server/machine/settings";
import { requestHandler } from "./handler";
import { answerStarting, type Listener } from "./listen";
import { measureAnswer } from "./monitoring-routes";

/** Starts answering with the API and the dashboard, which must have been built. */
export async function serve(
  { server, url }: Listener,
  settings: Settings,
  journal: Journal,
): Promise<{ publicUrl: string; operatorToken: string }> {
  const publicUrl = publicUrlOf(settings) ?? url;
  const { hostname, port } = new URL(url);
  const dashboard = next({ dir: packageRoot(), dev: false, quiet: true, hostname, port: Number(port) });
  const [signIn] = await Promise.all([
    openSignIn(journal.database, publicUrl, oidcSettingsOf(settings)),
    dashboard.prepare(),
  ]);
  const operatorToken = newSecret();
  const servePage = dashboard.getRequestHandler();
  server.off("request", answerStarting);
  server.on("request", measureAnswer);
  server.on("request", requestHandler({ settings, journal, signIn, publicUrl, operatorToken, servePage }));
  return { publicUrl, operatorToken };
}

function publicUrlOf({ env }: Settings): string | undefined {
  const url = env.BELAY_PUBLIC_URL?.trim();
  if (!url) return undefined;
  if (/^https?:\/\//i.test(url) && URL.canParse(url) && new URL(url).pathname === "/") return new URL(url).origin;
  throw new BelayError("setup", "BELAY_PUBLIC_URL must be an address with no path, such as https://belay.example.com.");
}
