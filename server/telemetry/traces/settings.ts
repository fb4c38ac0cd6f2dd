import { log } from "@/server/machine/log";
import type { Environment } from "@/server/machine/settings";

const PROTOCOLS = ["http/protobuf", "http/json", "grpc"] as const;

export interface TraceSettings {
  protocol: (typeof PROTOCOLS)[number];
  /** The share of runs that are traced, from 0 to 1. */
  ratio: number;
  everyMs: number;
  withContent: boolean;
}

const DEFAULT_EVERY_MS = 5000;
const MAX_EVERY_MS = 3_600_000;

/**
 * Undefined when tracing is off. The exporter reads the address, headers, certificates and timeout by itself. These
 * variables are often set for other programs too, so one that Belay cannot follow turns tracing off and stops nothing.
 */
export function traceSettingsOf(env: Environment): TraceSettings | undefined {
  const value = (name: string): string | undefined => env[`OTEL_${name}`]?.trim().toLowerCase() || undefined;
  const otlp = (name: string): string | undefined =>
    value(`EXPORTER_OTLP_TRACES_${name}`) ?? value(`EXPORTER_OTLP_${name}`);
  const off = (problem: string): undefined => void log.warn(`No trace is exported: ${problem}`);

  const endpoint = otlp("ENDPOINT");
  const exporters = value("TRACES_EXPORTER")?.split(/ *, */) ?? (endpoint ? ["otlp"] : ["none"]);
  if (value("SDK_DISABLED") === "true" || exporters.includes("none")) return undefined;
  if (!exporters.includes("otlp")) return off("OTEL_TRACES_EXPORTER must be otlp or none.");

  const protocol = PROTOCOLS.find((each) => each === (otlp("PROTOCOL") ?? "http/protobuf"));
  if (!protocol) return off(`OTEL_EXPORTER_OTLP_PROTOCOL must be one of ${PROTOCOLS.join(", ")}.`);
  // The exporter would fall back on localhost.
  if (endpoint && protocol !== "grpc" && !(/^https?:\/\//.test(endpoint) && URL.canParse(endpoint))) {
    return off("OTEL_EXPORTER_OTLP_ENDPOINT must be an address such as http://HOST:4318.");
  }

  const sampler = (value("TRACES_SAMPLER") ?? "always_on").replace(/^parentbased_/, "");
  const ratios = { always_on: 1, always_off: 0, traceidratio: Number(value("TRACES_SAMPLER_ARG") ?? 1) };
  const ratio = new Map(Object.entries(ratios)).get(sampler);
  if (ratio === undefined) return off("OTEL_TRACES_SAMPLER must be always_on, always_off or traceidratio.");
  if (!(ratio >= 0 && ratio <= 1)) return off("OTEL_TRACES_SAMPLER_ARG must be a number from 0 to 1.");

  const everyMs = Number(value("BSP_SCHEDULE_DELAY") ?? DEFAULT_EVERY_MS);
  if (!(everyMs >= 1 && everyMs <= MAX_EVERY_MS)) {
    return off(`OTEL_BSP_SCHEDULE_DELAY must be from 1 to ${MAX_EVERY_MS} milliseconds.`);
  }
  const capture = value("INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT") ?? "";
  return { protocol, ratio, everyMs, withContent: ["true", "span_only", "span_and_event"].includes(capture) };
}
