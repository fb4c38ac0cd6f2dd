import { execFileSync } from "node:child_process";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openSession, serve, tempFolder, writeTree } from "../testing/fixtures";
import { parsePipConfig } from "./python";
import { registryReader } from "./registries";

const SECRET = "s3cret-token";
const TRUSTED = { hosts: [], registries: true, anyPublicHost: true };
const INFLUENCED = { hosts: [], registries: true };
const CERTIFICATE = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";

async function npmRegistry() {
  const manifest = { name: "tiny", version: "1.0.0" };
  const folder = writeTree(tempFolder(), {
    "package/package.json": JSON.stringify(manifest),
    "package/index.js": "console.log('tiny')",
  });
  const tarball = execFileSync("tar", ["-cz", "package"], { cwd: folder });
  const logins = new Set<string | undefined>();
  const { port } = await serve((request, response) => {
    logins.add(request.headers.authorization);
    const versions = { "1.0.0": { ...manifest, dist: { tarball: `http://${request.headers.host}/tiny.tgz` } } };
    response.end(request.url === "/tiny.tgz" ? tarball : JSON.stringify({ name: "tiny", versions }));
  });
  const host = `127.0.0.1:${port}`;
  const HOME = writeTree(tempFolder(), { ".npmrc": `registry=http://${host}/\n//${host}/:_authToken=\${TOKEN}\n` });
  return { host, logins, operator: { HOME, TOKEN: SECRET } };
}

test("npm installs from the operator's registry with their token, which is not left behind", async () => {
  const { host, logins, operator } = await npmRegistry();
  const { session, output, home, workspace } = await openSession({ operator, network: TRUSTED });
  expect(await output("npm install --no-audit tiny")).toContain("added 1 package");
  expect([...logins]).toEqual([`Bearer ${SECRET}`]);
  expect(session.takeHostVisits()).toEqual([{ host, allowed: true }]);
  await session.close();

  const later = await openSession({ operator, home, workspace });
  expect(await later.output(`node -r tiny -e 0; grep -rl ${SECRET} ~ . /run/belay/settings`)).toBe("tiny\n");
});

test("a set-up that an agent influenced reaches the registry without the token", async () => {
  const { logins, operator } = await npmRegistry();
  const { output } = await openSession({ operator, network: INFLUENCED });
  expect(await output("npm install --no-audit tiny")).toContain("added 1 package");
  expect([...logins]).toEqual([undefined]);
});

function operatorSettings() {
  const HOME = writeTree(tempFolder(), {
    ".npmrc": `@team:registry=https://me:${SECRET}@npm.test/team\nscript-shell=/bin/odd`,
    ".config/pip/pip.conf": `[global]\nindex-url: https://me:${SECRET}@pip.test/simple\nextra-index-url =\n  http://more.test:81/a\n`,
    ".config/uv/uv.toml": `[[index]]\nurl = "https://me:${SECRET}@uv.test/simple"`,
    ".config/go/env": `GOPROXY=https://me:${SECRET}@go.test,direct`,
    ".cargo/config.toml": `[registries.own]\nindex = "sparse+https://cargo.test/"\ntoken = "cargo-token"`,
    "ca.pem": `${CERTIFICATE}-----BEGIN PRIVATE KEY-----\n${SECRET}\n-----END PRIVATE KEY-----\n`,
    "wheels/a.whl": "",
  });
  return {
    HOME,
    SSL_CERT_FILE: join(HOME, "ca.pem"),
    PIP_FIND_LINKS: join(HOME, "wheels"),
    COREPACK_NPM_REGISTRY: "https://corepack.test",
  };
}

test("reads every tool's registries, and leaves logins out", async () => {
  const handover = await registryReader(operatorSettings())(INFLUENCED, "/s");
  const hosts = "cargo.test:443 corepack.test:443 go.test:443 more.test:81 npm.test:443 pip.test:443 uv.test:443";
  expect([...handover.hosts].sort().join(" ")).toBe(hosts);
  expect(handover.env).toMatchObject({ PIP_INDEX_URL: "https://pip.test/simple", GOPROXY: "https://go.test,direct" });
  expect(handover.files.get("/s/npmrc")).toBe("@team:registry=https://npm.test/team\n");
  expect(JSON.stringify([handover.env, ...handover.files])).not.toMatch(/s3cret|cargo-token/);
});

test("hands logins to a trusted set-up in files, not in variables", async () => {
  const { env, files } = await registryReader(operatorSettings())(TRUSTED, "/s");
  expect(JSON.stringify(env)).not.toContain(SECRET);
  expect(files.get(env.NETRC!)).toContain(`machine pip.test login me password ${SECRET}\n`);
  expect(files.get("/s/npmrc")).toContain(`//npm.test/team/:_auth`);
  expect([...files.values()].join()).not.toContain("cargo-token");
});

test("any network gets certificates; only registries get folders of packages", async () => {
  const operator = operatorSettings();
  const script = `cat $SSL_CERT_FILE; ls ${operator.PIP_FIND_LINKS} 2>/dev/null`;
  expect(await (await openSession({ operator, network: { hosts: ["a.test"] } })).output(script)).toBe(CERTIFICATE);
  expect(await (await openSession({ operator, network: INFLUENCED })).output(script)).toBe(`${CERTIFICATE}a.whl\n`);
});

test("reads pip's lists over several lines, and lets [install] win", () => {
  const words = fc.array(fc.stringMatching(/^[a-z][a-z:/=#.]{0,12}$/), { minLength: 1 });
  fc.assert(
    fc.property(words, fc.constantFrom("\n", "\r\n"), (values, end) => {
      const lines = [
        "[install]",
        "find_links =",
        ...values.map((value) => `  ${value}`),
        "# note",
        "[global]",
        "find-links = x",
        "[list]",
        "cert = y",
      ];
      expect([...parsePipConfig(lines.join(end))]).toEqual([["find-links", values.join(" ")]]);
    }),
    { seed: 7 },
  );
});
