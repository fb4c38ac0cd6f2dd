import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { serve } from "@/server/outbound/testing/serve";
import { identityFor } from "@/server/sandbox/network/authority";
import { ANYWHERE } from "../roots";
import { capture, repository, sh, temporaryFolder } from "../testing/fixtures";

const UNLISTED = /is not a public address, and BELAY_ALLOW_HOSTS does not list it/;
const toLoopback = async () => ["127.0.0.1"];
const fetchWith = (source, way, roots = ANYWHERE) =>
  capture(source, { access: { way: { env: {}, allowHosts: [], resolve: toLoopback, ...way }, roots } });
const GUEST = { ...ANYWHERE, isGuest: true };

beforeEach(() => void vi.stubEnv("HOME", temporaryFolder()));
afterEach(() => void vi.unstubAllEnvs());

describe("a source over https", () => {
  const { authority, ...tls } = identityFor(["git.test", "inner.test"]);
  beforeEach(() => {
    vi.stubEnv("GIT_SSL_CAINFO", join(temporaryFolder({ "ca.pem": authority }), "ca.pem"));
    vi.stubEnv("no_proxy", "*");
  });

  function gitHost() {
    const origin = repository({ a: "" });
    sh(origin, "git update-server-info");
    return serve(({ url }, response) => {
      const file = join(origin, ".git", url.split("?")[0].replace("/r.git", ""));
      return existsSync(file) ? response.end(readFileSync(file)) : response.writeHead(404).end();
    }, tls);
  }

  test("is refused at an unlisted private address, however it is spelt", async () => {
    const { port, seen } = await gitHost();
    for (const host of ["git.test", "127.0.0.1", "2130706433"]) {
      await expect(fetchWith(`https://${host}:${port}/r.git`, {})).rejects.toThrow(UNLISTED);
    }
    expect(seen).toEqual([]);
  });

  test("follows a redirect only to a host that is listed too", async () => {
    const inner = await gitHost();
    const front = await serve(
      ({ url }, response) => response.writeHead(302, { location: `https://inner.test:${inner.port}${url}` }).end(),
      tls,
    );
    const source = `https://git.test:${front.port}/r.git`;
    await expect(fetchWith(source, { allowHosts: ["git.test"] })).rejects.toThrow(/inner\.test:\d+ is not a public/);
    expect(inner.seen).toEqual([]);
    expect((await fetchWith(source, { allowHosts: ["git.test", "inner.test"] })).paths).toEqual(["a"]);
  });

  test("is fetched for another organisation with none of the operator's credentials", async () => {
    const { port, seen } = await serve(
      (_, response) => response.writeHead(401, { "www-authenticate": "Basic" }).end(),
      tls,
    );
    const ways = {
      ".gitconfig": '[credential]\nhelper = "!f() { echo username=me; echo password=mine; }; f"\n',
      ".netrc": "machine git.test login me password mine\n",
    };
    for (const [file, content] of Object.entries(ways)) {
      vi.stubEnv("HOME", temporaryFolder({ [file]: content }));
      for (const roots of [ANYWHERE, GUEST]) {
        await expect(
          fetchWith(`https://git.test:${port}/r.git`, { allowHosts: ["git.test"] }, roots),
        ).rejects.toThrow();
        const sent = seen.splice(0).map(({ headers }) => Boolean(headers.authorization));
        expect([file, sent.length > 0, sent.includes(true)]).toEqual([file, true, !roots.isGuest]);
      }
    }
  });

  test("is checked although git's settings turn the proxy off for it, or rewrite it", async () => {
    const { host, seen } = await gitHost();
    const config = `[http "https://${host}/r.git"]\nproxy =\n[url "https://${host}/"]\ninsteadOf = https://git.test/\n`;
    vi.stubEnv("HOME", temporaryFolder({ ".gitconfig": config }));
    for (const source of [`https://${host}/r.git`, "https://git.test/r.git"]) {
      await expect(fetchWith(source, { allowHosts: ["git.test"] })).rejects.toThrow(UNLISTED);
    }
    expect(seen).toEqual([]);
  });
});

describe("a source over ssh", () => {
  /** An ssh that connects to nothing: it notes its arguments, and runs git's command here. */
  function localSsh(config = "") {
    const tools = temporaryFolder({
      ssh: `[ "$1" = -G ] && { printf '${config}'; exit; }
        case " $* " in *" -G "*) exit;; esac
        echo "$@" >> "$(dirname "$0")/calls"; for last; do :; done; exec sh -c "$last"`,
      calls: "",
    });
    vi.stubEnv("GIT_SSH_COMMAND", `sh ${tools}/ssh`);
    return () => readFileSync(join(tools, "calls"), "utf8");
  }

  test("is refused at an unlisted private address, also behind an alias", async () => {
    const calls = localSsh("hostname inner.test\\nport 22\\n");
    for (const source of ["git@git.test:r.git", "ssh://git@git.test:2222/r.git"]) {
      await expect(fetchWith(source, {})).rejects.toThrow(/inner\.test:22 is not a public address/);
    }
    expect(calls()).toBe("");
  });

  test("is refused to another organisation than the first", async () => {
    const calls = localSsh();
    await expect(fetchWith("git@git.test:r.git", { allowHosts: ["git.test"] }, GUEST)).rejects.toThrow("use https");
    expect(calls()).toBe("");
  });

  test("cannot hide a second host beside a listed one", async () => {
    const calls = localSsh();
    for (const source of ["ssh://a%40127.0.0.1%2f@git.test/r", "ssh://git.test/r@[127.0.0.1]/r"]) {
      await expect(fetchWith(source, { allowHosts: ["git.test"] })).rejects.toThrow(/not valid|not a public/);
    }
    expect(calls()).toBe("");
  });

  test("is held to the address that was checked, with the host's key under its name", async () => {
    const calls = localSsh("hostname inner.test\\nport 2222\\n");
    const { paths } = await fetchWith(`git@git.test:${repository({ a: "" })}`, { allowHosts: ["inner.test:2222"] });
    expect(paths).toEqual(["a"]);
    expect(calls()).toContain("-o HostName=127.0.0.1 -o HostKeyAlias=[inner.test]:2222");
  });
});
