import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Mask } from "../network/mask";
import { bearer, type Ecosystem, loginFor } from "./logins";

const REGISTRIES = { npm: "/npm/", python: "/py/simple", go: "/go", cargo: "/crates/" };
const LOGINS = Object.entries(REGISTRIES).map(([ecosystem, path]) => ({
  ...bearer("token"),
  ecosystem: ecosystem as Ecosystem,
  registry: new URL(path, "https://r.test"),
}));
const ecosystemOf = (address: string, method = "GET") =>
  loginFor(LOGINS, method, new URL(address, "https://r.test"))?.ecosystem;

test.each([
  ["npm", "/npm/a /npm/@s%2fa /npm/@s/a/1.0.0 /npm/@s/a/-/a-1.0.0.tgz /npm/download/@s/a/1.0.0/f00d"],
  ["python", "/py/simple/ /py/simple/a-b/ /py/packages/a-1%2Bcpu-py3-none-any.whl.metadata /py/files/a-1.tar.gz"],
  ["go", "/go/a.test/b/@v/list /go/a.test/b/@v/v1.0.0.zip /go/a.test/b/@latest"],
  ["cargo", "/crates/config.json /crates/se/rd/serde"],
])("adds the %s login to its downloads", (ecosystem, paths) => {
  for (const path of paths.split(" ")) expect(ecosystemOf(path), path).toBe(ecosystem);
});

test("adds no login to an account's pages, to another path or origin, or to a write", () => {
  const addresses = `/npm/-/npm/v1/tokens /npm/-/whoami /npm/%2d/whoami /npm/-%2fwhoami /npm/-/user/x.tgz /npm/auth/scope
    /npm/_session /npm/..%2fadmin.tgz /npm/..;/a.tgz /npm/%252e%252e/a.tgz /npm//-/a.tgz /npm/a?_method=PUT /npm-2/a
    /py/account /a.whl /go/admin http://r.test/npm/a https://r.test:444/npm/a https://s.test/npm/a`;
  for (const address of addresses.split(/\s+/)) expect(ecosystemOf(address), address).toBeUndefined();
  for (const method of ["PUT", "POST", "DELETE"]) expect(ecosystemOf("/npm/a", method)).toBeUndefined();
});

test("masks a secret wherever a reply is cut into chunks, and changes nothing else", async () => {
  const secret = "s3cret/token+1";
  const forms = fc.constantFrom(secret, encodeURIComponent(secret));
  const property = fc.asyncProperty(fc.string(), forms, fc.string(), fc.nat(40), async (before, form, after, cut) => {
    const whole = Buffer.from(before + form + after);
    const chunks = Readable.from([whole.subarray(0, cut), whole.subarray(cut)]);
    expect(await text(chunks.pipe(new Mask([secret]).stream()))).toBe(before + "*".repeat(form.length) + after);
  });
  await fc.assert(property, { seed: 11 });
  for (const before of ["", "a", "ab"]) expect(new Mask([secret]).header(btoa(before + secret))).toMatch(/\*{17}/);
});
