import type { AnyTRPCProcedure, TRPCProcedureType } from "@trpc/server";
import { appRouter } from "../router";
import type { Meta } from "../trpc";
import { fieldsOf, type Fields } from "./input-schema";

export const REST_PREFIX = "/api/v1/";

/** The groups in which a run's id names the thing itself. Elsewhere it is a filter or an argument. */
const NAMED_BY_RUN = ["runs", "receipts"];

/** One procedure, as REST offers it. */
export interface Operation {
  name: string;
  type: TRPCProcedureType;
  meta: Meta;
  method: "GET" | "POST";
  /** Such as `/api/v1/runs/{runId}/cancel`. */
  path: string;
  /** The field that travels in the path. */
  key: string | undefined;
  fields: Fields;
}

let known: Operation[] | undefined;

export function operations(): Operation[] {
  const procedures = appRouter._def.procedures as unknown as Record<string, AnyTRPCProcedure>;
  return (known ??= Object.entries(procedures).map(([name, procedure]) => operationOf(name, procedure)));
}

/** A route depends on its own procedure alone, so that a new procedure never moves another. */
function operationOf(name: string, { _def: { type, inputs, meta } }: AnyTRPCProcedure): Operation {
  const fields = fieldsOf(inputs);
  const words = name.split(".").map((word) => word.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`));
  const [group, verb] = words.length > 1 ? [words.slice(0, -1).join("/"), words.at(-1)] : [words[0]!, undefined];
  const key = (NAMED_BY_RUN.includes(group) ? ["runId"] : ["id"]).find((field) => fields.required.includes(field));
  const method = type === "mutation" ? "POST" : "GET";
  const implied = method === "GET" ? [key ? "get" : "list"] : key ? [] : [group === "runs" ? "start" : "create"];
  const segments = [group, key && `{${key}}`, verb && !implied.includes(verb) && verb].filter(Boolean);
  return { name, type, meta: (meta ?? {}) as Meta, method, path: REST_PREFIX + segments.join("/"), key, fields };
}

/** The operations at a path, one for each method, and the segment that stood for their key. A word wins over a key. */
export function operationsAt(pathname: string): { found: Operation[]; segment?: string | undefined } {
  const exact = operations().filter(({ path, key }) => key === undefined && path === pathname);
  if (exact.length > 0) return { found: exact };
  const given = pathname.split("/");
  const found = operations().filter(({ path }) => {
    const wanted = path.split("/");
    return wanted.length === given.length && wanted.every((part, at) => (isKey(part) ? given[at] : part === given[at]));
  });
  return { found, segment: given[found[0]?.path.split("/").findIndex(isKey) ?? -1] };
}

function isKey(segment: string): boolean {
  return segment.startsWith("{");
}
