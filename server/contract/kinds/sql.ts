import { z } from "zod";
import { conflict } from "../fields";
import { Refusal, scalar } from "../scalar";
import {
  describeReadBack,
  findReadBackConflicts,
  normaliseReadBack,
  readBackFields,
  readBackSchema,
  SECRET,
  secretFault,
} from "./read-back";

export const DATABASE_URL_EXAMPLE = "postgres://user@localhost:5432/name";

const COMMENT_OR_LITERAL =
  /--.*|\/\*[^]*?(?:\*\/|$)|\b[eE]'(?:\\[^]|[^'\\])*'?|'[^']*'?|"[^"]*"?|(\$\w*\$)[^]*?(?:\1|$)/g;

export function isDatabaseUrl(url: string): boolean {
  return /^postgres(ql)?:\/\//i.test(url) && URL.canParse(url) && /^[^%]+$/.test(new URL(url).hostname);
}

function readDatabaseUrl(value: string): string | Refusal {
  const fault = secretFault(value);
  if (fault) return fault;
  const filled = value.replace(SECRET, "0");
  if (isDatabaseUrl(filled) || (filled === "0" && value !== "0")) return value;
  return new Refusal(`this is not a Postgres URL. Write it like ${DATABASE_URL_EXAMPLE}, or "\${secrets.NAME}".`);
}

/** A courtesy: it is Postgres that holds a query to one read-only statement. */
function readQuery(value: string): string | Refusal {
  const code = value.replace(COMMENT_OR_LITERAL, " ");
  if (!/^[\s(]*(select|with|values|table)\b/i.test(code)) {
    return new Refusal("a check only reads. Start the query with SELECT or WITH.");
  }
  return /;\s*[^\s;]/.test(code) ? new Refusal("this is several statements. Give each a check of its own.") : value;
}

export const writtenSql = z
  .strictObject({
    url: scalar(readDatabaseUrl).describe("The database's URL. It, or its password, may be `${secrets.NAME}`."),
    query: scalar(readQuery).describe("One SELECT statement."),
    ...readBackFields("sql"),
  })
  .superRefine((written, context) => {
    findReadBackConflicts(written, context);
    if (!written.expect && !written.until) {
      conflict(context, undefined, 'it has no condition. Add "expect", such as "size(rows) == 0".');
    }
  });

export const sqlCheckSchema = readBackSchema.extend({ kind: z.literal("sql"), query: z.string() });
export type SqlCheck = z.infer<typeof sqlCheckSchema>;

export function normaliseSql(written: z.output<typeof writtenSql>, hasServices: boolean): SqlCheck {
  return { kind: "sql", ...normaliseReadBack(written, hasServices, "false"), query: written.query };
}

/** The URL is left out, since it may hold a password. */
export function describeSql(check: SqlCheck): string {
  return `sql ${check.query} ${describeReadBack(check)}`;
}
