import { expect, it } from "vitest";
import { readSettings } from "@/server/machine/settings";
import { askedWaitMs, waitAfter } from "./back-off";
import { inert } from "./inert";
import { mailServerOf } from "./mail-server";

const HOUR = 3_600_000;

it.each([
  ["https://evil.example/login", "https[:]//evil[.]example/login"],
  ["www.evil.example and EVIL.ZIP", "www[.]evil[.]example and EVIL[.]ZIP"],
  ["evil.json.example evil.google", "evil.json[.]example evil[.]google"],
  ["пример。рф", "пример[.]рф"],
  ["@channel mailto:a@b.example", "[@]channel mailto[:]a[@]b[.]example"],
  ["192.0.2.1/x", "192[.]0[.]2[.]1/x"],
  ["Write src/add.js. Then tag v1.2 in package.json", "Write src/add.js. Then tag v1.2 in package.json"],
])("leaves nothing to click in %s", (text, shown) => {
  expect(inert(text)).toBe(shown);
});

it("waits longer each time, for over three days, and then gives up", () => {
  const waits = Array.from({ length: 10 }, (_, index) => waitAfter(index + 1));
  expect(waits).toEqual(waits.toSorted((one, other) => one - other));
  expect(waits.reduce((sum, wait) => sum + wait)).toBeGreaterThan(72 * HOUR);
  expect(waitAfter(11)).toBeUndefined();
});

it("lets a receiver lengthen a wait, up to a day", () => {
  expect(waitAfter(1, askedWaitMs("7200"))).toBe(2 * HOUR);
  expect(waitAfter(1, askedWaitMs("9".repeat(400)))).toBe(24 * HOUR);
  expect(waitAfter(1, askedWaitMs(new Date(Date.now() + 3 * HOUR).toUTCString()))).toBeGreaterThan(2 * HOUR);
  for (const header of ["1", "soon", "-5", undefined])
    expect(waitAfter(3, askedWaitMs(header))).toBeGreaterThanOrEqual(300_000);
});

it.each([
  ["smtps://me:p%40ss@mail.example", { port: 465, tls: "at_once", auth: { user: "me", pass: "p@ss" } }],
  ["smtp://me:pass@mail.example", { port: 587, tls: "required" }],
  ["smtp://mail.example:25", { port: 25, tls: "optional", auth: undefined }],
  ["smtp://[::1]:1025", { host: "::1", tls: "none" }],
])("reads the mail server %s", (BELAY_SMTP_URL, server) => {
  expect(mailServerOf(readSettings({ BELAY_SMTP_URL, BELAY_SMTP_FROM: "belay@example.test" }))).toMatchObject({
    server,
  });
});
