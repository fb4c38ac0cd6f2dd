import { afterEach, expect, it, vi } from "vitest";
import { log } from "@/server/machine/log";
import { traceSettingsOf } from "./settings";

const ON = { OTEL_EXPORTER_OTLP_ENDPOINT: "http://collector.invalid:4318" };

afterEach(() => vi.restoreAllMocks());

it.each([
  {},
  { OTEL_SERVICE_NAME: "x" },
  { ...ON, OTEL_SDK_DISABLED: "TRUE" },
  { ...ON, OTEL_TRACES_EXPORTER: "none" },
])("is off with %j", (env) => expect(traceSettingsOf(env)).toBeUndefined());

it("keeps content out by default, and lets the variables for traces win", () => {
  expect(traceSettingsOf(ON)).toEqual({ protocol: "http/protobuf", ratio: 1, everyMs: 5000, withContent: false });
  const protocols = { OTEL_EXPORTER_OTLP_PROTOCOL: "http/json", OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: "grpc" };
  const sampler = { OTEL_TRACES_SAMPLER: "parentbased_traceidratio", OTEL_TRACES_SAMPLER_ARG: "0.25" };
  expect(traceSettingsOf({ ...ON, ...protocols, ...sampler })).toMatchObject({ protocol: "grpc", ratio: 0.25 });
});

it.each([
  ["OTEL_TRACES_EXPORTER", "zipkin"],
  ["OTEL_EXPORTER_OTLP_PROTOCOL", "udp"],
  ["OTEL_EXPORTER_OTLP_ENDPOINT", "collector.invalid:4318"],
  ["OTEL_TRACES_SAMPLER", "constructor"],
  ["OTEL_BSP_SCHEDULE_DELAY", "soon"],
])("is off with %s=%s, and says so", (name, value) => {
  const warn = vi.spyOn(log, "warn").mockImplementation(() => {});
  expect(traceSettingsOf({ ...ON, [name]: value })).toBeUndefined();
  expect(warn).toHaveBeenCalledWith(expect.stringContaining(`${name} must be`));
});
