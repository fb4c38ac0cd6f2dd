import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { openSession, tempFolder, writeTree } from "../testing/fixtures";
import { withTokens } from "./address-tokens";
import { parsePipConfig } from "./python";
import { registryReader } from "./registries";

const SECRET = "s3cret-token";
const TRUSTED = { hosts: [], registries: true, anyPublicHost: true };
const INFLUENCED = { hosts: [], registries: true };
const CERTIFICATE = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";

function operatorSettings() {
  const HOME = writeTree(tempFolder(), {
    ".npmrc": `@team:registry=https://me:${SECRET}@npm.test/team\nscript-shell=/bin/odd`,
    ".config/pip/pip.conf": `[global]\nindex-url: https://me:${SECRET}@pip.test/simple\nextra-index-url =\n  http://more.test:81/a\n`,
    ".config/uv/uv.toml": `[[index]]\nurl = "https://me:${SECRET}@uv.test/simple"`,
    ".config/go/env": `GOPROXY=https://me:${SECRET}@go.test,direct`,
    ".cargo/config.toml": `[registries.own]\nindex = "sparse+https://cargo.test/"\ntoken = "${SECRET}"`,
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
  expect(JSON.stringify([handover.env, ...handover.files])).not.toMatch(/s3cret/);
});

test("keeps every tool's login for the proxy, even in a set-up of the untouched source", async () => {
  const operator = {
    ...operatorSettings(),
    COREPACK_NPM_TOKEN: SECRET,
    YARN_NPM_REGISTRY_SERVER: "https://yarn.test",
    YARN_NPM_AUTH_TOKEN: SECRET,
    UV_INDEX: "my-own=https://own.test/simple",
    UV_INDEX_MY_OWN_PASSWORD: SECRET,
    PIP_EXTRA_INDEX_URL: `https://me:a,${SECRET}@comma.test/simple`,
    "npm_config_//other.test/npm/:_auth": btoa(`me:${SECRET}`),
  };
  const { env, files, logins } = await registryReader(operator)(TRUSTED, "/s");
  expect(JSON.stringify([env, ...files])).not.toMatch(/s3cret|_auth/);
  const hosts = "cargo.test comma.test corepack.test go.test npm.test other.test own.test pip.test uv.test yarn.test";
  expect(
    logins
      .map(({ registry }) => registry.host)
      .sort()
      .join(" "),
  ).toBe(hosts);
  expect(logins.every(({ secrets }) => secrets.join().includes(SECRET))).toBe(true);
});

test("tells a token in an address from a name, and puts it back only where it stood", async () => {
  const names =
    "https://r.test/AcmeEngineering2024/_packaging/0f8fad5b-d9cb-469f-a165-70867728950e/npm?region=westeurope";
  const real = "https://r.test/x9Tq2LmZ7bKd4VwP/wheels?token=plainwords%2B&v=1";
  const { env, logins } = await registryReader({ HOME: tempFolder(), GOPROXY: `${names},${real}` })(INFLUENCED, "/s");
  expect(env.GOPROXY).toBe(`${names},https://r.test/${"*".repeat(16)}/wheels?token=${"*".repeat(13)}&v=1`);
  const asked = new URL("https://r.test/%2A%2A/wheels/**?token=**&echo=**");
  expect(withTokens(asked, logins.at(-1)!.real).href).toBe(
    "https://r.test/x9Tq2LmZ7bKd4VwP/wheels/**?token=plainwords%2B&echo=**",
  );
});

test("gives an agent's commands the settings of those tools only whose registry is listed", async () => {
  const { env, hosts } = await registryReader(operatorSettings())({ hosts: ["pip.test"] }, "/s");
  expect([...hosts]).toEqual(["pip.test:443"]);
  expect([env.PIP_INDEX_URL, env.GOPROXY]).toEqual(["https://pip.test/simple", undefined]);
});

test("any network gets certificates; only registries get folders of packages", async () => {
  const operator = operatorSettings();
  const script = `cat $SSL_CERT_FILE; ls ${operator.PIP_FIND_LINKS} 2>/dev/null`;
  expect(await (await openSession({ operator, network: { hosts: ["a.test"] } })).output(script)).toBe(CERTIFICATE);
  const setup = await openSession({ operator, network: INFLUENCED });
  expect(await setup.output(`grep -cx -e AAAA -e ${SECRET} $SSL_CERT_FILE; ls ${operator.PIP_FIND_LINKS}`)).toBe(
    "1\na.whl\n",
  );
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
