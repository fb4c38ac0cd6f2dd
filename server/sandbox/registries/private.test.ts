import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { sha256 } from "@/server/base/digest";
import { serve } from "@/server/outbound/testing/serve";
import { identityFor } from "../network/authority";
import { openSession, tempFolder, writeTree } from "../testing/fixtures";

const SECRET = "s3cret-token";
const LOGINS = [`Bearer ${SECRET}`, `Basic ${btoa(`me:${SECRET}`)}`];
const SETUP = { hosts: [], registries: true };
const WHEEL = "tiny-1.0-py3-none-any.whl";
const FIND_SECRET = `env | grep ${SECRET}; grep -rl ${SECRET} ~ . /run/belay/settings /tmp 2>/dev/null`;

function packages() {
  const folder = writeTree(tempFolder(), {
    "package/package.json": '{"name":"@team/tiny","version":"1.0.0"}',
    "tiny-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n",
    "tiny-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "tiny-1.0.dist-info/RECORD": "",
  });
  const make = (script: string) => execFileSync("sh", ["-c", script], { cwd: folder });
  const zip = "git init -q && git add . && git archive --format=zip $(git write-tree) tiny-1.0.dist-info";
  return { tarball: make("tar -cz package"), wheel: make(zip) };
}

/** A registry for npm and pip that serves nothing without a login, and an operator who has one. */
async function privateRegistry(scheme: "http" | "https") {
  const { tarball, wheel } = packages();
  const { authority, ...identity } = identityFor(["127.0.0.1"]);
  const registry = await serve(
    ({ url, headers: { authorization = "" } }, response) => {
      const dist = { tarball: `${registry.url}/npm/@team/tiny/-/tiny-1.0.0.tgz` };
      const versions = { "1.0.0": { name: "@team/tiny", version: "1.0.0", dist } };
      if (!LOGINS.includes(authorization)) return response.writeHead(401).end("Log in.");
      if (url.endsWith(".tgz")) return response.end(tarball);
      if (url.endsWith(".whl")) return response.end(wheel);
      if (url === "/npm/moved") return response.writeHead(302, { location: "/elsewhere" }).end();
      if (url === "/py/simple/tiny/") {
        return response
          .writeHead(200, { "content-type": "text/html" })
          .end(`<a href="../../files/${WHEEL}">${WHEEL}</a>`);
      }
      response.writeHead(200, { "content-encoding": "gzip", "x-seen": authorization, "set-cookie": "session=1" });
      return response.end(gzipSync(JSON.stringify({ name: "@team/tiny", versions, seen: authorization })));
    },
    scheme === "https" ? identity : undefined,
  );
  const HOME = writeTree(tempFolder(), {
    ".npmrc": `registry=${registry.url}/npm/\n//${registry.host}/:_authToken=\${TOKEN}\n`,
    "ca.pem": authority,
  });
  const PIP_INDEX_URL = `${scheme}://me:${SECRET}@${registry.host}/py/simple`;
  return { registry, operator: { HOME, TOKEN: SECRET, PIP_INDEX_URL, NODE_EXTRA_CA_CERTS: join(HOME, "ca.pem") } };
}

test("npm and pip install from a private registry over https, and the token is nowhere in the sandbox", async () => {
  const { registry, operator } = await privateRegistry("https");
  const { session, output, workspace } = await openSession({ operator, network: SETUP });
  expect(await output("npm install @team/tiny")).toContain("added 1 package");
  expect(await output("python3 -m pip install --target lib tiny")).toContain("Successfully installed tiny-1.0");
  expect(await output(FIND_SECRET)).toBe("");
  expect(readFileSync(join(workspace, "package-lock.json"), "utf8")).toContain(`${registry.url}/npm/@team/tiny/-/`);
  expect(session.takeHostVisits()).toEqual([{ host: registry.host, allowed: true }]);
});

test.each(["http", "https"] as const)(
  "over %s, a listed registry gets the token for downloads only",
  async (scheme) => {
    const { registry, operator } = await privateRegistry(scheme);
    const { output } = await openSession({ operator, network: { hosts: [registry.host] } });
    const direct = `curl -sS ${registry.url}`;
    const proxied = `curl -sS --noproxy '' ${registry.url}`;
    for (const curl of [direct, proxied]) {
      const echoed = await output(`${curl}/npm/echo -i -r 0-9 -H 'X-HTTP-Method-Override: PUT'`);
      expect(echoed).toMatch(/x-seen: Bearer \*{12}.*"seen":"Bearer \*{12}"/s);
      expect(echoed).not.toContain("session=1");
      expect(Object.keys(registry.seen.at(-1)!.headers).join()).not.toMatch(/range|override/);
      for (const request of ["/npm/tiny -X PUT -d new", "/npm/-/npm/v1/tokens", "/other/tiny", "/npm/moved -L"]) {
        expect(await output(curl + request), request).toBe("Log in.");
      }
    }
    expect(registry.seen.find(({ method }) => method === "PUT")?.body).toBe("new");
  },
);

test("sends no token to a registry whose certificate the operator does not trust", async () => {
  const { registry, operator } = await privateRegistry("https");
  const { output } = await openSession({ operator: { ...operator, NODE_EXTRA_CA_CERTS: "" }, network: SETUP });
  expect(await output(`curl -sS ${registry.url}/npm/tiny`)).toMatch(/could not be reached: .*certificate/);
  expect(registry.seen).toEqual([]);
});

test("npm installs with a token in the registry's path, and Cargo with one from its credentials", async () => {
  const token = "x9Tq2LmZ7bKd4VwP";
  const { tarball } = packages();
  const manifest = '[package]\nname = "tiny"\nversion = "1.0.0"\n';
  const cwd = writeTree(tempFolder(), { "tiny-1.0.0/Cargo.toml": manifest, "tiny-1.0.0/src/lib.rs": "" });
  const crate = execFileSync("tar", ["-cz", "tiny-1.0.0"], { cwd });
  const registry = await serve(({ url, headers }, response) => {
    const json = (data) => response.end(JSON.stringify(data));
    if (url.startsWith(`/${token}/npm/`)) {
      const dist = { tarball: `${registry.url}/${token}/npm/@team/tiny/-/tiny-1.0.0.tgz` };
      if (url.endsWith(".tgz")) return response.end(tarball);
      return json({ name: "@team/tiny", versions: { "1.0.0": { name: "@team/tiny", version: "1.0.0", dist } } });
    }
    if (headers.authorization !== token) return response.writeHead(401).end();
    if (url.endsWith("/config.json")) return json({ dl: `${registry.url}/cargo/files`, "auth-required": true });
    if (url.endsWith("/download")) return response.end(crate);
    return json({ name: "tiny", vers: "1.0.0", deps: [], features: {}, cksum: sha256(crate) });
  });
  const CARGO_HOME = writeTree(tempFolder(), {
    "config.toml": `[registries.our-own]\nindex = "sparse+${registry.url}/cargo/index/"`,
    "credentials.toml": `[registries.our-own]\ntoken = "${token}"`,
  });
  const workspace = writeTree(tempFolder(), {
    "Cargo.toml": `${manifest.replace("tiny", "app")}[dependencies]\ntiny = { version = "1", registry = "our-own" }`,
    "src/lib.rs": "",
  });
  const operator = { CARGO_HOME, npm_config_registry: `${registry.url}/${token}/npm/` };
  const { output } = await openSession({ operator, workspace, network: SETUP });
  expect(await output("npm install --no-audit @team/tiny")).toContain("added 1 package");
  // Cargo is no requirement of Belay's, so without it curl asks for the same file.
  const download = `curl -fsS ${registry.url}/cargo/files/tiny/1.0.0/download -o crate && echo Downloaded tiny`;
  expect(await output(`if cargo -V; then cargo fetch; else ${download}; fi`)).toContain("Downloaded tiny");
  expect(await output(FIND_SECRET.replaceAll(SECRET, token))).toBe("");
});
