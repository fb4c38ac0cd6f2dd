import { z } from "zod";
import { runEventSchema, type RunEvent } from "@/server/run/events";
import { MARK, type Redactor } from "./redactor";

/** Fields of the events' own shapes that Belay makes and later looks things up by. They hold no outside text. */
const IDENTIFIER =
  /^(id|owner|tool|tree|commit|packs|patch|blob|script|digest|definition|until|mediaType|providerData|\w+(Id|At|Digest))$/;

/** Redacts every string, key and number of JSON data that has no fixed shape. */
export function redactData(redactor: Redactor, value: unknown): unknown {
  if (typeof value === "string") return redactor.redact(value);
  if (typeof value === "number") return redactor.find(String(value)).length > 0 ? MARK : value;
  if (Array.isArray(value)) return value.map((item) => redactData(redactor, item));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [redactor.redact(key), redactData(redactor, item)]),
  );
}

/** The name of a secret that the JSON data holds, if it holds one. */
export function secretIn(redactor: Redactor, value: unknown): string | undefined {
  if (redactor.isEmpty) return undefined;
  // A list of its own, since a model's arguments may be nested deeper than the call stack goes.
  const open = [value];
  while (open.length > 0) {
    const item = open.pop();
    if (typeof item === "string" || typeof item === "number") {
      const [find] = redactor.find(String(item));
      if (find) return find.name;
    } else if (Array.isArray(item)) for (const each of item) open.push(each);
    else if (isRecord(item)) for (const entry of Object.entries(item)) open.push(...entry);
  }
  return undefined;
}

/** The event's schema says what is text and what is structure, so the result is as valid as the event was. */
export function redactEvent(redactor: Redactor, event: RunEvent): RunEvent {
  return secretIn(redactor, event) === undefined ? event : (redactAs(redactor, runEventSchema, event) as RunEvent);
}

function redactAs(redactor: Redactor, schema: z.core.$ZodType, value: unknown): unknown {
  if (value === undefined || value === null) return value;
  if (schema instanceof z.ZodEnum || schema instanceof z.ZodLiteral || schema instanceof z.ZodNumber) return value;
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable || schema instanceof z.ZodDefault) {
    return redactAs(redactor, schema.unwrap(), value);
  }
  if (schema instanceof z.ZodUnion) {
    const option = schema.options.find((each) => z.safeParse(each, value).success);
    if (option) return redactAs(redactor, option, value);
  }
  if (schema instanceof z.ZodArray && Array.isArray(value)) {
    return value.map((item) => redactAs(redactor, schema.element, item));
  }
  if (schema instanceof z.ZodRecord && isRecord(value)) {
    const entries = Object.entries(value);
    return Object.fromEntries(
      entries.map(([key, item]) => [redactor.redact(key), redactAs(redactor, schema.valueType, item)]),
    );
  }
  if (schema instanceof z.ZodObject && isRecord(value)) {
    const field = (key: string, item: unknown): unknown =>
      IDENTIFIER.test(key) ? item : redactAs(redactor, schema.shape[key] ?? z.unknown(), item);
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, field(key, item)]));
  }
  return redactData(redactor, value);
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !ArrayBuffer.isView(value) && !(value instanceof Date);
}
