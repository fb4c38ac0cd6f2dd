import { parse } from "smol-toml";
import { orNothing, textOf } from "../paths";

export type Table = Record<string, unknown>;

/** Empty when the file is missing or broken; its own tool reports that better. */
export function readToml(path: string): Table {
  return orNothing(() => parse(textOf(path))) ?? {};
}

export function tableOf(value: unknown): Table {
  return typeof value === "object" && value !== null ? (value as Table) : {};
}

export function mapStrings(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, change)]));
}
