import { BelayError } from "@/server/base/errors";

const MAX_ENV_BYTES = 100_000;

/** What every command starts with: nothing of the operator's, and nothing that waits for a person. */
export function baseEnvironment(home: string): Record<string, string> {
  return {
    HOME: home,
    USER: "sandbox",
    LOGNAME: "sandbox",
    SHELL: "/bin/sh",
    LANG: "C.UTF-8",
    TERM: "dumb",
    PAGER: "cat",
    EDITOR: "false",
    GIT_PAGER: "cat",
    GIT_EDITOR: "true",
    GIT_TERMINAL_PROMPT: "0",
    PIP_NO_INPUT: "1",
    PIP_DISABLE_PIP_VERSION_CHECK: "1",
    COREPACK_ENABLE_DOWNLOAD_PROMPT: "0",
    COREPACK_ENABLE_AUTO_PIN: "0",
    npm_config_update_notifier: "false",
    CARGO_HOME: `${home}/.cargo`,
  };
}

/** As git's system-wide settings, so that a repository's own win. */
export const GIT_CONFIG = `[user]
\tname = Belay agent
\temail = agent@belay.invalid
[safe]
\tdirectory = *
[init]
\tdefaultBranch = main
`;

export function proxyEnvironment(port: number): Record<string, string> {
  const url = `http://127.0.0.1:${port}`;
  const direct = "localhost,127.0.0.1,::1";
  const java = ["http", "https"].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`);
  return {
    HTTP_PROXY: url,
    HTTPS_PROXY: url,
    NO_PROXY: direct,
    http_proxy: url,
    https_proxy: url,
    no_proxy: direct,
    NODE_USE_ENV_PROXY: "1",
    YARN_HTTP_PROXY: url,
    YARN_HTTPS_PROXY: url,
    MAVEN_OPTS: [...java, "-Daether.connector.http.useSystemProperties=true"].join(" "),
    GRADLE_OPTS: java.join(" "),
  };
}

export function checkEnvironment(env: Record<string, string>): void {
  for (const [name, value] of Object.entries(env)) {
    if (/^[A-Za-z_]\w*$/.test(name) && !value.includes("\0")) continue;
    throw new BelayError(
      "bad_input",
      `${JSON.stringify(name)} in workspace.env cannot be a variable. Use letters, digits and _ in its name, and no NUL in its value.`,
    );
  }
  if (Buffer.byteLength(Object.entries(env).join()) > MAX_ENV_BYTES) {
    throw new BelayError("bad_input", `workspace.env is over ${MAX_ENV_BYTES} bytes. Move large values into files.`);
  }
}
