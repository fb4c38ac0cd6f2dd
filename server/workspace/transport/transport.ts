import { isAbsolute } from "node:path";
import { listsHostOf } from "@/server/outbound/host-rules";
import type { Way } from "@/server/outbound/way";
import { GitError, gitLine, type GitContext } from "../git/command";
import { requireSettings, withoutConfiguredHooks, withSettings, type GitSetting } from "../git/settings";
import { userGit } from "../git/user-repository";
import type { Roots } from "../roots";
import { throughProxy } from "./https";
import { loginSettings, type GitLogin } from "./login";
import { pinnedSsh } from "./ssh";

const STALLED_SECONDS = 60;
const NO_PROMPT = { GIT_ASKPASS: "", SSH_ASKPASS_REQUIRE: "never", DISPLAY: undefined, GCM_INTERACTIVE: "never" };
/** Leaves git nothing of the operator's to prove itself with: no settings, no .netrc and no client certificate. */
const AS_A_STRANGER = {
  HOME: "/dev/null",
  // Git 2.31 does not know GIT_CONFIG_GLOBAL.
  XDG_CONFIG_HOME: undefined,
  NETRC: undefined,
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_COUNT: "0",
  GIT_CONFIG_PARAMETERS: undefined,
  GIT_SSL_CERT: undefined,
  GIT_SSL_KEY: undefined,
};

/** What git may reach for one caller. */
export interface GitAccess {
  way: Way;
  roots: Roots;
  /** Takes the place of the operator's own settings and keys. */
  login?: GitLogin | undefined;
}

/** Lends a git that reaches `url` by one protocol, and no private address but those that the operator lists. */
export async function withRemoteGit<Result>(
  { url, gitDir, access, settings = [] }: { url: string; gitDir: string; access: GitAccess; settings?: GitSetting[] },
  use: (context: GitContext) => Promise<Result>,
): Promise<Result> {
  const stallLimit: GitSetting[] = [
    ["http.lowSpeedLimit", "1"],
    ["http.lowSpeedTime", String(STALLED_SECONDS)],
  ];
  const { isGuest } = access.roots;
  const { login } = access;
  const asStranger = isGuest || login !== undefined;
  const own = { ...userGit(gitDir, { ...NO_PROMPT, ...(asStranger && AS_A_STRANGER) }), cwd: gitDir, detached: true };
  const base = withSettings(asStranger ? own : await withoutConfiguredHooks(own), [
    ...settings,
    ...stallLimit,
    ...(login ? loginSettings(login) : []),
  ]);
  const only = (protocol: string, env: GitContext["env"] = {}): GitContext => ({
    ...base,
    env: { ...base.env, ...env, GIT_ALLOW_PROTOCOL: protocol },
  });
  // The operator's `insteadOf` may send it elsewhere, and by another protocol.
  const actual = await gitLine(base, ["ls-remote", "--get-url", "--", url]);

  if (isAbsolute(actual) || actual.startsWith("file://")) {
    await access.roots.requireSource(isAbsolute(actual) ? `file://${actual.replaceAll("%", "%25")}` : actual);
    return use(only("file"));
  }
  if (/^https?:/.test(actual)) await requireSettings(base);
  if (actual.startsWith("https://")) {
    const context = only("https", { no_proxy: undefined, NO_PROXY: undefined });
    return throughProxy(actual, base, access.way, (proxy) =>
      // Of several settings, git takes the one whose URL is the closest.
      use(withSettings(context, [[`http.${actual}.proxy`, proxy]])),
    );
  }
  // A connected forge on the operator's own network. With no redirects, git reaches only the listed host.
  if (login && actual.startsWith("http://") && listsHostOf(access.way.allowHosts, new URL(actual))) {
    return use(only("http", { no_proxy: "*", NO_PROXY: "*" }));
  }
  if (isGuest) throw new GitError("fetch", "only the first organisation may use the server's ssh keys; use https");
  const scheme = /^([a-z][a-z\d+.-]*):(\/\/|:)/i.exec(actual)?.[1];
  if (scheme === undefined || scheme === "ssh") return use(only("ssh", await pinnedSsh(actual, base, access.way)));
  throw new GitError("fetch", `the transport '${scheme}' is not allowed; use https or ssh`);
}
