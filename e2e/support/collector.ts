import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

const valueOf = ({ arrayValue, intValue, ...other }) =>
  arrayValue?.values.map(valueOf) ?? (intValue === undefined ? Object.values(other)[0] : Number(intValue));
const flat = (attributes) => Object.fromEntries(attributes.map(({ key, value }) => [key, valueOf(value)]));

/** An OTLP receiver over HTTP on loopback. It reads the JSON encoding, and keeps any other as bytes. */
export async function startCollector() {
  const collector = { status: 200, refusals: 0, requests: [], spans: [] };
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    if (collector.status !== 200) {
      collector.refusals += 1;
      return response.writeHead(collector.status).end();
    }
    const { url, headers } = request;
    collector.requests.push({ url, headers, body });
    const isJson = headers["content-type"] === "application/json";
    for (const { resource, scopeSpans } of isJson ? JSON.parse(body).resourceSpans : []) {
      for (const span of scopeSpans.flatMap(({ spans }) => spans)) {
        collector.spans.push({ ...span, attributes: flat(span.attributes), resource: flat(resource.attributes) });
      }
    }
    response.end(isJson ? "{}" : "");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(collector, {
    env: {
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${server.address().port}`,
      OTEL_EXPORTER_OTLP_PROTOCOL: "http/json",
      OTEL_BSP_SCHEDULE_DELAY: "200",
    },
    /** The spans of a run's trace, once its own has come. Each is there once, however often it was sent. */
    traceOf(runId) {
      const root = collector.spans.find((span) => span.attributes["belay.run.id"] === runId && !span.parentSpanId);
      const spans = collector.spans.filter(({ traceId }) => traceId === root?.traceId);
      return root && [...new Map(spans.map((span) => [span.spanId, span])).values()];
    },
    close: () => void server.close().closeAllConnections(),
  });
}

/** The trace as an indented list of names, in the order of the journal, with each error. */
export function outline(spans, parentId?, depth = 0) {
  return spans
    .filter(({ parentSpanId }) => parentSpanId === parentId)
    .toSorted((a, b) => (a.attributes["belay.event.seq"] ?? 1e9) - (b.attributes["belay.event.seq"] ?? 1e9))
    .flatMap(({ name, spanId, attributes }) => [
      `${"  ".repeat(depth)}${name.replace(/^chat .*/, "chat")}${attributes["error.type"] ? ` (${attributes["error.type"]})` : ""}`,
      ...outline(spans, spanId, depth + 1),
    ]);
}
