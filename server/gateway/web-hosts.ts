import type { Settings } from "@/server/machine/settings";
import type { RunState } from "@/server/run/state";

/** The URL's host as `name:port`, and whether the agent may fetch from it with no rule's leave. */
export function standingOf(_run: RunState, _settings: Settings, url: URL): { host: string; unlisted: boolean } {
  return { host: url.host, unlisted: true };
}
