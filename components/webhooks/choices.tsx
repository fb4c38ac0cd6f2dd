import type { ReactNode } from "react";
import {
  ENDPOINT_KINDS,
  WEBHOOK_DATA,
  WEBHOOK_EVENTS,
  type EndpointKind,
  type WebhookEvent,
} from "@/server/run/webhook-events";
import { KINDS } from "./looks";

interface Choosing<Value> {
  value: Value;
  onChange(value: Value): void;
}

export function KindChoice({ value, onChange }: Choosing<EndpointKind>): ReactNode {
  return (
    <fieldset className="flex flex-wrap gap-2">
      <legend className="sr-only">Kind</legend>
      {ENDPOINT_KINDS.map((kind) => (
        <label
          key={kind}
          className="flex h-10 grow cursor-pointer items-center gap-1.5 rounded-md border px-2 text-sm has-checked:border-accent has-checked:bg-accent-soft sm:h-9"
        >
          <input
            type="radio"
            name="kind"
            className="accent-accent-solid"
            checked={kind === value}
            onChange={() => onChange(kind)}
          />
          {KINDS[kind].label}
        </label>
      ))}
    </fieldset>
  );
}

export function EventChoice({ value, onChange }: Choosing<WebhookEvent[]>): ReactNode {
  return (
    <fieldset className="grid grid-cols-1 gap-x-4 gap-y-2 sm:grid-cols-2">
      <legend className="mb-1.5 text-sm font-medium">Events</legend>
      {WEBHOOK_EVENTS.map((type) => (
        <label key={type} className="grid cursor-pointer grid-cols-[auto_1fr] content-start items-center gap-x-2">
          <input
            type="checkbox"
            className="size-4 accent-accent-solid"
            checked={value.includes(type)}
            onChange={({ target }) =>
              onChange(target.checked ? [...value, type] : value.filter((each) => each !== type))
            }
          />
          <code className="text-xs">{type}</code>
          <span className="col-start-2 text-xs text-muted">{WEBHOOK_DATA[type].description}</span>
        </label>
      ))}
    </fieldset>
  );
}
