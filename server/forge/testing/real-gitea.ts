import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { until } from "@/e2e/support/site";
import { findExecutable } from "@/server/machine/program-search";
import { readSettings } from "@/server/machine/settings";
import { fromCondaForge } from "@/server/machine/testing/conda-forge";
import { freePort } from "@/server/machine/testing/processes";
import { spawnTethered } from "@/server/machine/tether.mjs";

/** `gitea` from PATH, or else from conda-forge. Throws when it cannot be had. */
export async function ensureGitea() {
  return findExecutable("gitea", readSettings()) ?? join(await fromCondaForge("gitea"), "gitea");
}

const settingsFor = (folder, port) => `
RUN_USER = ${userInfo().username}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[queue]
TYPE = channel
[indexer]
ISSUE_INDEXER_TYPE = db
[webhook]
ALLOWED_HOST_LIST = loopback
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[packages]
ENABLED = false
[oauth2]
ENABLED = false
[log]
MODE = file
LEVEL = warn
`;

/** A real Gitea on loopback, offline, whose one user "maintainer" is its administrator. */
export async function startGitea(program) {
  const folder = mkdtempSync(join(tmpdir(), "belay-gitea-"));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const config = join(folder, "app.ini");
  writeFileSync(config, settingsFor(folder, port));
  const options = {
    cwd: folder,
    env: { HOME: folder, USER: userInfo().username, PATH: `${dirname(program)}:${process.env.PATH}` },
  };
  const server = spawnTethered(program, ["--config", config, "web"], options);
  const ended = once(server, "close");
  const stop = async () => {
    server.kill("SIGKILL");
    await ended;
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  };

  const password = randomBytes(12).toString("hex");
  const as = (authorization) => async (method, path, body?) => {
    const headers = { authorization, "content-type": "application/json" };
    const response = await fetch(`${url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`Gitea answered ${response.status} to ${method} ${path}: ${text}`);
    return text && JSON.parse(text);
  };
  const signIn = async (login) => {
    const byPassword = as(`Basic ${btoa(`${login}:${password}`)}`);
    const { sha1: token } = await byPassword("POST", `/users/${login}/tokens`, { name: "test", scopes: ["all"] });
    return { login, token, api: as(`token ${token}`) };
  };

  try {
    await until(async () => {
      if (server.exitCode !== null) throw new Error(`Gitea ended with ${server.exitCode}.`);
      return (await fetch(`${url}/api/healthz`).catch(() => undefined))?.ok;
    }, "Gitea to start");
    const user = ["--username", "maintainer", "--password", password, "--email", "maintainer@example.test"];
    await promisify(execFile)(program, ["--config", config, "admin", "user", "create", "--admin", ...user], options);
    const maintainer = await signIn("maintainer");
    const addUser = async (login) => {
      const account = { username: login, email: `${login}@example.test`, password, must_change_password: false };
      await maintainer.api("POST", "/admin/users", account);
      return signIn(login);
    };
    const users = {};
    return { url, host: `127.0.0.1:${port}`, maintainer, user: (login) => (users[login] ??= addUser(login)), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
