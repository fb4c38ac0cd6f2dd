import { z } from "zod";
import { ANY_SCALAR, optional } from "../fields";
import { quote } from "../findings";
import { Refusal, scalar } from "../scalar";
import {
  describeReadBack,
  findReadBackConflicts,
  normaliseReadBack,
  readBackFields,
  readBackSchema,
  secretFault,
} from "./read-back";

const OWN_HEADERS = /^(host|connection|content-length|transfer-encoding|upgrade|accept-encoding|proxy-.*|__proto__)$/i;

/** No refusal repeats the value, because a URL may hold a password. */
export function readWebAddress(value: string): string | Refusal {
  if (value.includes("${")) return new Refusal("nothing is filled into a URL. Send a secret in a header.");
  if (!/^https?:\/\/\S+$/i.test(value) || !URL.canParse(value)) {
    return new Refusal("this is not a web address. Write it like http://localhost:3000/orders/7.");
  }
  const { username, password } = new URL(value);
  return username || password ? new Refusal("this URL holds a login. Send it in a header, as a secret.") : value;
}

export function readHeaderName(value: string): string | Refusal {
  if (OWN_HEADERS.test(value)) return new Refusal(`Belay sets the header ${quote(value)} itself. Remove it.`);
  return /^[\w-]+$/.test(value) ? value : new Refusal(`${quote(value)} is not a header's name.`);
}

function readHeaderValue(value: string): string | Refusal {
  if (/[^\t -~]/.test(value)) return new Refusal("a header is one line of ASCII. Remove the other characters.");
  return secretFault(value) ?? value;
}

const address = scalar(readWebAddress);

export const writtenHttp = z.union([
  address,
  z
    .strictObject({
      url: address.describe("What to GET. With no condition, the status must be from 200 to 299."),
      headers: optional(
        z.record(scalar(readHeaderName), scalar(readHeaderValue, ANY_SCALAR)),
        "Request headers. They may hold `${secrets.NAME}`.",
      ),
      ...readBackFields("http"),
    })
    .superRefine(findReadBackConflicts),
]);

export const httpCheckSchema = readBackSchema.extend({
  kind: z.literal("http"),
  headers: z.record(z.string(), z.string()),
});
export type HttpCheck = z.infer<typeof httpCheckSchema>;

export function normaliseHttp(given: z.output<typeof writtenHttp>, hasServices: boolean): HttpCheck {
  const written = typeof given === "string" ? { url: given } : given;
  const readBack = normaliseReadBack(written, hasServices, "status >= 200 && status < 300");
  return { kind: "http", ...readBack, headers: written.headers ?? {} };
}

export function describeHttp(check: HttpCheck): string {
  return `http ${check.url} ${describeReadBack(check)}`;
}
