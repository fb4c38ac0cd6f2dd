import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { boundText } from "@/server/base/bounded-text";
import { oneLine } from "@/server/base/visible";
import { runEventSchema } from "@/server/run/events";
import { ENCODINGS } from "../testing/encodings";
import { redactEvent } from "./data";
import { Redactor } from "./redactor";

const SEEDED = { seed: 5, numRuns: 60 };
const TOKEN = 'tok_9fQ2+xL/7 &é"Zr%41\\vB3kd81Mw';

function knowing(...values) {
  const redactor = new Redactor();
  for (const value of values) redactor.learn("KEY", value);
  return redactor;
}

const awkward = fc.constantFrom(..."abXY019 %+&;#\\\"'/<>=?_-é€😀", "%25", "&amp;", "\\n");
const secrets = fc.string({ unit: awkward, minLength: 12, maxLength: 40 }).map((middle) => `k${middle}z`);

describe("a secret", () => {
  test.each(Object.entries(ENCODINGS))("is found as %s", (_, encode) => {
    fc.assert(
      fc.property(secrets, (secret) => {
        // What is left can only be the base64 of its neighbours, and a digit that it shares with them.
        expect(knowing(secret).redact(`« ${encode(secret)} »`)).toMatch(
          /^« [\w+/%]{0,12}\[secret\][\w+/%=\r\n]{0,12} »$/,
        );
      }),
      SEEDED,
    );
  });

  test("is found when any choice of its characters is URL-encoded", () => {
    fc.assert(
      fc.property(secrets, fc.infiniteStream(fc.boolean()), (secret, choices) => {
        const spelt = [...secret].map((each) => (choices.next().value ? ENCODINGS["URL, every byte"](each) : each));
        expect(knowing(secret).redact(`« ${spelt.join("")} »`)).toBe("« [secret] »");
      }),
      SEEDED,
    );
  });

  test("is found when a line break parts it anywhere", () => {
    for (let at = 1; at < TOKEN.length; at++) {
      for (const gap of ["\n", "\r\n  ", "\\n"]) {
        expect(knowing(TOKEN).redact(`« ${TOKEN.slice(0, at)}${gap}${TOKEN.slice(at)} »`)).toBe("« [secret] »");
      }
    }
  });

  test.each(["plain", "URL", "hex", "JSON, ASCII only"])("leaves no fragment at a cut through its %s form", (name) => {
    const form = ENCODINGS[name](TOKEN);
    const redactor = knowing(TOKEN);
    for (let limit = 2; limit < 2 * form.length; limit += 2) {
      const cut = boundText(`${form}${"·".repeat(200)}${form}`, limit);
      const [head, , tail] = redactor.redact(cut).replaceAll("·", "").split("\n");
      for (const side of [head, tail])
        expect(side === "[secret]" || side.length <= 3, `${cut} left ${side}`).toBe(true);
    }
  });

  test("leaves no fragment before an ellipsis", () => {
    expect(knowing(TOKEN).redact(oneLine(`key ${TOKEN}`, 20))).toBe("key [secret]…");
  });

  test("goes whole when another overlaps it", () => {
    expect(knowing("abcdefgh", "efghijkl", "abcdef").redact("<abcdefghijkl>")).toBe("<[secret]>");
  });

  test("is found by its parts: a line of a key, a URL's password, a token without its scheme", () => {
    const key = "-----BEGIN KEY-----\nMIIEvQIBADANBgkq\nhkiG9w0BAQEFAASC\n-----END KEY-----";
    const redactor = knowing(key, "postgres://shop:long%40password-1@db/shop", "Bearer 0123456789abcdef");
    expect(redactor.redact("3\thkiG9w0BAQEFAASC, long@password-1, 0123456789abcdef, -----END KEY-----")).toBe(
      "3\t[secret], [secret], [secret], -----END KEY-----",
    );
  });

  test("of the largest size is found", () => {
    const large = Array.from({ length: 4000 }, (_, index) => `${index % 997}%`).join("");
    expect(knowing(large).redact(`<${encodeURIComponent(large)}>`)).toBe("<[secret]>");
  });
});

test("text without a secret is unchanged, and so is redacted text", () => {
  const redactor = knowing(TOKEN, "secret");
  fc.assert(
    fc.property(fc.string({ unit: awkward, maxLength: 200 }), (text) => {
      expect(redactor.redact(text)).toBe(text);
      expect(redactor.redact(redactor.redact(`${text} ${TOKEN}`))).toBe(`${text} [secret]`);
    }),
    SEEDED,
  );
});

test("the other bytes of a file that is not UTF-8 are kept", () => {
  const between = (text) => Buffer.concat([Buffer.from([0xff, 0]), Buffer.from(text), Buffer.from([0xe9])]);
  expect(knowing(TOKEN).redactBytes(between(TOKEN))).toEqual(between("[secret]"));
});

describe("an event", () => {
  test("without a secret is passed on as it is", () => {
    const event = { type: "agent.claimed", summary: "Done." };
    expect(redactEvent(knowing(TOKEN), event)).toBe(event);
  });

  test("keeps its type, states and ids when a secret spells them, and loses it in free data", () => {
    const redactor = knowing("effect", "verified", "12345678");
    const moved = { type: "effect.moved", effectId: "eff_12345678", state: "verified" };
    const result = { id: "eff_12345678", state: "verified", effect: [12345678, 7] };
    expect(runEventSchema.parse(redactEvent(redactor, { ...moved, detail: "It is verified.", result }))).toEqual({
      ...moved,
      detail: "It is [secret].",
      result: { id: "eff_[secret]", state: "[secret]", "[secret]": ["[secret]", 7] },
    });
  });
});
