import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import type { Environment } from "@/server/machine/settings";

export interface S3Settings {
  bucket: string;
  /** The bucket's address, ending in a slash. */
  url: string;
  /** Empty, or ending in a slash. */
  prefix: string;
  region: string;
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken: string | undefined;
}

const LEAD = "BELAY_S3_";
const REQUIRED = ["ENDPOINT", "BUCKET", "ACCESS_KEY_ID", "SECRET_ACCESS_KEY"] as const;
const NAMES = [...REQUIRED, "REGION", "SESSION_TOKEN", "PREFIX", "STYLE"] as const;
type Name = (typeof NAMES)[number];

const MAX_PREFIX_CHARACTERS = 200;
const FITS_A_HEADER = /^[!-~]*$/;

/** Undefined when none is set. Only these variables are read: no AWS_ variable, profile or metadata service. */
export function readS3Settings(env: Environment): S3Settings | undefined {
  const given = Object.keys(env).filter((name) => name.startsWith(LEAD) && env[name]?.trim());
  if (given.length === 0) return undefined;
  const value = (name: Name): string => env[LEAD + name]?.trim() ?? "";

  const unknown = given.find((name) => !NAMES.some((known) => LEAD + known === name));
  if (unknown) throw new BelayError("setup", `${oneLine(unknown)} is not a setting. There are ${listOf(NAMES)}.`);
  const missing = REQUIRED.filter((name) => !value(name));
  if (missing.length > 0) {
    throw new BelayError("setup", `The S3 store also needs ${listOf(missing)}. Set what is missing, or no ${LEAD}*.`);
  }
  for (const name of ["ACCESS_KEY_ID", "SESSION_TOKEN", "REGION"] as const) {
    if (!FITS_A_HEADER.test(value(name))) refuse(name, "holds a space or a character outside ASCII. Copy it again.");
  }

  const bucket = value("BUCKET");
  if (!/^[a-z\d][\w.-]{1,61}[a-z\d]$/i.test(bucket)) {
    refuse("BUCKET", "is not a bucket's name. Give the name alone, such as belay-blobs, with no s3:// and no path.");
  }
  return {
    bucket,
    url: bucketUrl(value("ENDPOINT"), bucket, value("STYLE").toLowerCase() || "path"),
    prefix: prefixOf(value("PREFIX")),
    region: value("REGION") || "us-east-1",
    accessKeyId: value("ACCESS_KEY_ID"),
    secretAccessKey: value("SECRET_ACCESS_KEY"),
    sessionToken: value("SESSION_TOKEN") || undefined,
  };
}

function bucketUrl(endpoint: string, bucket: string, style: string): string {
  const url = /^https?:\/\//i.test(endpoint) && URL.canParse(endpoint) ? new URL(endpoint) : undefined;
  if (!url || url.username || url.password || url.search || url.hash) {
    refuse("ENDPOINT", "is not a plain address. Write it as https://HOST or http://HOST:PORT.");
  }
  const path = url.pathname.replace(/\/+$/, "");
  if (style === "path") return `${url.origin}${path}/${bucket}/`;
  if (style !== "virtual-host") refuse("STYLE", "is neither path nor virtual-host. Write one of them.");
  if (/^[\d.]+$|^\[/.test(url.hostname)) refuse("STYLE", "is virtual-host, which needs a host name. Use path.");
  return `${url.protocol}//${bucket}.${url.host}${path}/`;
}

function prefixOf(written: string): string {
  const parts = written.split("/").filter(Boolean);
  if (written.length > MAX_PREFIX_CHARACTERS || parts.some((part) => !/^\w[\w.-]*$/.test(part))) {
    refuse("PREFIX", `must be up to ${MAX_PREFIX_CHARACTERS} letters, digits and - _ . /, such as belay/production.`);
  }
  return parts.map((part) => `${part}/`).join("");
}

function listOf(names: readonly Name[]): string {
  return names.map((name) => LEAD + name).join(", ");
}

function refuse(name: Name, problem: string): never {
  throw new BelayError("setup", `${LEAD}${name} ${problem}`);
}
