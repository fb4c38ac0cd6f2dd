import type pg from "pg";

const SQL_TYPES: Record<string, string> = {
  String: "text",
  Int: "integer",
  BigInt: "bigint",
  "@db.Timestamptz(3)": "timestamp(3) with time zone",
  "@db.Date": "date",
  Float: "double precision",
  Boolean: "boolean",
  Bytes: "bytea",
  Json: "jsonb",
  DateTime: "timestamp(3) without time zone",
};

const DELETE_RULES: Record<string, string> = { Cascade: "c", Restrict: "r", SetNull: "n", NoAction: "a" };

/** One line for each column, index and foreign key that a Prisma schema asks for. */
export function factsOfSchema(schema: string): string[] {
  const models = [...schema.replace(/\/\/.*/g, "").matchAll(/^model (\w+) \{(.*?)^\}/gms)].map(([, name, body]) => ({
    name: name!,
    table: /@@map\("(\w+)"\)/.exec(body!)?.[1] ?? name!,
    lines: body!.split("\n").flatMap((line) => line.trim() || []),
  }));
  type Model = (typeof models)[number];

  const columnsOf = (model: Model, fields: string) =>
    fields
      .split(/, */)
      .map((field) => /@map\("(\w+)"\)/.exec(model.lines.find((line) => line.startsWith(`${field} `))!)?.[1] ?? field)
      .join(",");

  function factsOfLine(model: Model, line: string): string[] {
    const index = /^@@(id|unique|index)\(\[(.*?)\]/.exec(line);
    if (index) return [`${model.table} ${index[1]} (${columnsOf(model, index[2]!)})`];
    if (line.startsWith("@@")) return [];

    const [, field, type, optional] = /^(\w+) +(\w+)(?:\(".*?"\))?(\?)?/.exec(line)!;
    const target = models.find(({ name }) => name === type);
    if (target) {
      const [, from, to] = /fields: \[(.*?)\], references: \[(.*?)\]/.exec(line) ?? [];
      if (!from) return [];
      const onDelete = DELETE_RULES[/onDelete: (\w+)/.exec(line)?.[1] ?? (optional ? "SetNull" : "Restrict")];
      return [`${model.table} (${columnsOf(model, from)}) -> ${target.table} (${columnsOf(target, to!)}) ${onDelete}`];
    }

    const column = columnsOf(model, field!);
    const sqlType = /Unsupported\("(.*?)"/.exec(line)?.[1] ?? SQL_TYPES[/@db\.\S+/.exec(line)?.[0] ?? type!];
    const fallback = /@default\("?(.*?)"?\)(?: |$)/.exec(line)?.[1] ?? "none";
    return [
      `${model.table}.${column} ${sqlType} ${optional ? "null" : "not null"} default ${fallback}`,
      ...["id", "unique"]
        .filter((kind) => line.includes(`@${kind}`))
        .map((kind) => `${model.table} ${kind} (${column})`),
    ];
  }

  return models.flatMap((model) => model.lines.flatMap((line) => factsOfLine(model, line))).toSorted();
}

/** The same lines, from what a database holds. */
export async function factsOfDatabase(pool: pg.Pool): Promise<string[]> {
  const names = (table: string, numbers: string) => `(
    SELECT string_agg(attname, ',' ORDER BY place) FROM unnest(${numbers}) WITH ORDINALITY AS listed (number, place)
    JOIN pg_attribute ON attrelid = ${table} AND attnum = number)`;
  const { rows } = await pool.query(`
    WITH tables AS (
      SELECT oid, relname FROM pg_class
      WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' AND relname <> '_prisma_migrations')
    SELECT format('%s.%s %s %s default %s', relname, attname, format_type(atttypid, atttypmod),
        CASE WHEN attnotnull THEN 'not null' ELSE 'null' END, coalesce(pg_get_expr(adbin, adrelid), 'none')) AS fact
      FROM tables JOIN pg_attribute ON attrelid = tables.oid AND attnum > 0 AND NOT attisdropped
      LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
    UNION ALL SELECT format('%s %s (%s)', relname,
        CASE WHEN indisprimary THEN 'id' WHEN indisunique THEN 'unique' ELSE 'index' END, ${names("indrelid", "indkey")})
      FROM tables JOIN pg_index ON indrelid = tables.oid
    UNION ALL SELECT format('%s (%s) -> %s (%s) %s', relname, ${names("conrelid", "conkey")}, confrelid::regclass,
        ${names("confrelid", "confkey")}, confdeltype)
      FROM tables JOIN pg_constraint ON conrelid = tables.oid AND contype = 'f'`);
  return rows
    .map(({ fact }: { fact: string }) =>
      fact
        .replace("CURRENT_TIMESTAMP", "now()")
        .replace(/nextval\(.*\)/, "autoincrement()")
        .replace(/'(.*)'::text/, "$1"),
    )
    .toSorted();
}
