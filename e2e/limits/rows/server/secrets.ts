import { faultOfValue } from "@/server/secrets/value";
import { many, page, quick, refused, x } from "../../row";
import { inProject, posts } from "./common";

export const SECRETS_ROWS = page("secrets", "Secrets", [
  refused(
    "A secret's value, which is text of 6 characters at least",
    "secrets/limits#MAX_SECRET_BYTES",
    "bytes",
    quick((n) => !faultOfValue(x(n))),
  ),
  refused(
    "A secret's name, of letters, digits and `_`, with no digit first. Case counts.",
    100,
    "characters",
    posts("secrets.set", (n) => ({ name: "A".repeat(n), value: "value-of-a-limit" })),
  ),
  refused(
    "Hosts of one secret",
    "secrets/limits#MAX_HOSTS",
    "",
    posts("secrets.set", (n) => ({
      name: "B",
      value: "value-of-a-limit",
      hosts: many(n, (each) => `h${each}.example.test`),
    })),
  ),
  refused(
    "Secrets of a project",
    "secrets/limits#MAX_SECRETS",
    "",
    inProject("secrets", "secrets.set", (n) => ({ name: `S${n}`, value: `value-${n}-of-many` })),
  ),
]);
