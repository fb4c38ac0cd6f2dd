import pg, { type ClientBase } from "pg";

// Belay's tables are read from Postgres's own catalogue, so a new one is backed up without being named anywhere.

const OWN_SCHEMA = "(SELECT oid FROM pg_namespace WHERE nspname = current_schema())";

export const quoted = (name: string): string => pg.escapeIdentifier(name);

/** Each table with the columns that can be written. The queue's tables are in another schema, and are not needed. */
export async function tablesOf(client: ClientBase): Promise<Record<string, string[]>> {
  const { rows } = await client.query<{ name: string; columns: string[] }>(
    `SELECT relname AS name, array_agg(attname::text ORDER BY attnum) AS columns
     FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
     WHERE relnamespace = ${OWN_SCHEMA} AND relkind = 'r' AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
       AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = pg_class.oid AND deptype = 'e')
     GROUP BY relname ORDER BY relname`,
  );
  return Object.fromEntries(rows.map(({ name, columns }) => [name, columns]));
}

export async function sequencesOf(client: ClientBase): Promise<Record<string, string>> {
  const { rows } = await client.query<{ name: string; value: string }>(
    `SELECT sequencename AS name, last_value::text AS value FROM pg_sequences
     WHERE schemaname = current_schema() AND last_value IS NOT NULL`,
  );
  return Object.fromEntries(rows.map(({ name, value }) => [name, value]));
}

/** Drops every table, and every function that a migration made. */
export async function dropEverything(client: ClientBase): Promise<void> {
  for (const table of Object.keys(await tablesOf(client))) await client.query(`DROP TABLE ${quoted(table)} CASCADE`);
  const { rows } = await client.query<{ signature: string }>(
    `SELECT oid::regprocedure::text AS signature FROM pg_proc
     WHERE pronamespace = ${OWN_SCHEMA} AND proowner = (SELECT oid FROM pg_roles WHERE rolname = current_user)
       AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_proc'::regclass AND objid = pg_proc.oid AND deptype = 'e')`,
  );
  for (const { signature } of rows) await client.query(`DROP ROUTINE ${signature}`);
}

/** Lets rows be loaded in any order, with no trigger firing. The returned function ends that, and checks the rows. */
export async function suspendConstraints(client: ClientBase): Promise<() => Promise<void>> {
  const { rows } = await client.query<{ off: string; on: string }>(
    `SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS "off",
            format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) AS "on"
     FROM pg_constraint WHERE contype = 'f' AND connamespace = ${OWN_SCHEMA}
     UNION ALL
     SELECT format('ALTER TABLE %s DISABLE TRIGGER USER', oid::regclass), format('ALTER TABLE %s ENABLE TRIGGER USER', oid::regclass)
     FROM pg_class WHERE relnamespace = ${OWN_SCHEMA} AND relkind = 'r' AND relhastriggers`,
  );
  await client.query(rows.map(({ off }) => off).join(";"));
  return async () => void (await client.query(rows.map(({ on }) => on).join(";")));
}
