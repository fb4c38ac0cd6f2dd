import { ROOT_CONTEXT, SpanKind, SpanStatusCode, TraceFlags, type SpanContext } from "@opentelemetry/api";
import { ExportResultCode, millisToHrTime } from "@opentelemetry/core";
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import {
  SamplingDecision,
  TraceIdRatioBasedSampler,
  type ReadableSpan,
  type SpanExporter,
} from "@opentelemetry/sdk-trace";
import { belayVersion } from "@/server/machine/version";
import type { TraceSettings } from "./settings";
import type { Span } from "./spans";

// The only file that imports OpenTelemetry. It is loaded when tracing is configured, and not before.

export interface Collector {
  /** Resolves once the collector has taken those of the spans that are sampled. */
  send(spans: Span[]): Promise<void>;
  close(): Promise<void>;
}

const EXPORTERS: Record<TraceSettings["protocol"], () => Promise<{ OTLPTraceExporter: new () => SpanExporter }>> = {
  "http/protobuf": () => import("@opentelemetry/exporter-trace-otlp-proto"),
  "http/json": () => import("@opentelemetry/exporter-trace-otlp-http"),
  grpc: () => import("@opentelemetry/exporter-trace-otlp-grpc"),
};

export async function openCollector({ protocol, ratio }: TraceSettings): Promise<Collector> {
  const exporter = new (await EXPORTERS[protocol]()).OTLPTraceExporter();
  const sampler = new TraceIdRatioBasedSampler(ratio);
  const version = belayVersion();
  const source = {
    instrumentationScope: { name: "belay", version },
    resource: defaultResource()
      .merge(resourceFromAttributes({ "service.name": "belay", "service.version": version }))
      .merge(detectResources({ detectors: [envDetector] })),
  };
  const isSampled = ({ traceId }: Span): boolean =>
    sampler.shouldSample(ROOT_CONTEXT, traceId).decision === SamplingDecision.RECORD_AND_SAMPLED;
  return {
    async send(spans) {
      const sampled = spans.filter(isSampled).map((span) => ({ ...readable(span), ...source }));
      if (sampled.length === 0) return;
      await new Promise<void>((resolve, reject) =>
        exporter.export(sampled, ({ code, error }) => (code === ExportResultCode.SUCCESS ? resolve() : reject(error))),
      );
    },
    close: () => exporter.shutdown(),
  };
}

function readable(span: Span): Omit<ReadableSpan, "resource" | "instrumentationScope"> {
  const { name, attributes, traceId, id, parentId, startMs, endMs } = span;
  const contextOf = (spanId: string): SpanContext => ({ traceId, spanId, traceFlags: TraceFlags.SAMPLED });
  return {
    name,
    attributes,
    kind: attributes["gen_ai.operation.name"] === "chat" ? SpanKind.CLIENT : SpanKind.INTERNAL,
    spanContext: () => contextOf(id),
    parentSpanContext: parentId === undefined ? undefined : contextOf(parentId),
    startTime: millisToHrTime(startMs),
    endTime: millisToHrTime(endMs),
    duration: millisToHrTime(endMs - startMs),
    status: { code: "error.type" in attributes ? SpanStatusCode.ERROR : SpanStatusCode.UNSET },
    ended: true,
    links: [],
    events: [],
    droppedAttributesCount: 0,
    droppedEventsCount: 0,
    droppedLinksCount: 0,
  };
}
