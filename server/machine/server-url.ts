import { readFileSync } from "node:fs";
import { BelayError, codeOf } from "@/server/base/errors";

/** DATABASE_URL or REDIS_URL, with the password that the file in its `_PASSWORD_FILE` holds. */
export function serverUrl(
  env: Readonly<Record<string, string | undefined>>,
  server: "DATABASE" | "REDIS",
): string | undefined {
  const written = env[`${server}_URL`]?.trim() || undefined;
  const variable = `${server}_PASSWORD_FILE`;
  const file = env[variable]?.trim();
  const url = URL.parse(written ?? "");
  // An address that cannot be read is refused where it is used.
  if (!file || !url) return written;
  if (!url.host) throw new BelayError("setup", `${variable} needs a host in ${server}_URL. Add one, or unset it.`);
  url.password = encodeURIComponent(passwordIn(file, variable));
  return url.href;
}

function passwordIn(file: string, variable: string): string {
  let text: string;
  try {
    text = readFileSync(file, "utf8");
  } catch (cause) {
    throw new BelayError("setup", `Cannot read ${file} (${codeOf(cause)}). Correct ${variable}.`, { cause });
  }
  const password = text.replace(/^\uFEFF|[\r\n]+$/g, "");
  if (!password) throw new BelayError("setup", `${file} is empty. Put the password in it, or unset ${variable}.`);
  return password;
}
