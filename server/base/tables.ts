import { isDeepStrictEqual } from "node:util";
import { parse as parseToml, stringify as writeToml } from "smol-toml";
import { parse as parseYaml, stringify as writeYaml } from "yaml";

export type Table = Record<string, unknown>;

export interface Format {
  parse(text: string): unknown;
  write(table: Table): string;
}

export const JSON_FORMAT: Format = { parse: JSON.parse, write: (table) => `${JSON.stringify(table, null, 2)}\n` };
export const TOML_FORMAT: Format = { parse: (text) => parseToml(text), write: (table) => `${writeToml(table)}\n` };
export const YAML_FORMAT: Format = { parse: (text) => parseYaml(text, { logLevel: "error" }), write: writeYaml };

/** Undefined when the text is no table in this format. */
export function readTable(format: Pick<Format, "parse">, text: string | undefined): Table | undefined {
  if (text === undefined) return undefined;
  try {
    const value = format.parse(text) ?? {};
    // Cloning gives every table the same prototype, which comparing needs.
    return isTable(value) ? structuredClone(value) : undefined;
  } catch {
    return undefined;
  }
}

export function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function tableOf(value: unknown): Table {
  return isTable(value) ? value : {};
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function valueAt(table: unknown, keys: string[]): unknown {
  return keys.reduce((value, key) => (isTable(value) && Object.hasOwn(value, key) ? value[key] : undefined), table);
}

/** Sets the value, or removes it when it is undefined. */
export function setAt(table: Table, [key, ...rest]: string[], value: unknown): void {
  if (key === undefined || same(valueAt(table, [key, ...rest]), value)) return;
  if (rest.length === 0 && value === undefined) return void delete table[key];
  const inner = rest.length === 0 ? value : tableOf(valueAt(table, [key]));
  Object.defineProperty(table, key, { value: inner, enumerable: true, writable: true, configurable: true });
  if (rest.length > 0) setAt(tableOf(inner), rest, value);
}

/** Gives the work the base's value at these keys. */
export function restore(work: Table, base: Table, keys: string[]): void {
  setAt(work, keys, valueAt(base, keys));
}

export function keysOfBoth(one: unknown, other: unknown): string[] {
  return [...new Set([...Object.keys(tableOf(one)), ...Object.keys(tableOf(other))])];
}

export function same(one: unknown, other: unknown): boolean {
  return isDeepStrictEqual(one, other);
}
