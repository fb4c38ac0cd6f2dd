import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { Exchange } from "./exchange";

test("counts silence from the last byte, and hangs up when it lasts", async () => {
  const server = createServer((_, response) => response.flushHeaders());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const clock = vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const exchange = new Exchange(100, new AbortController().signal);
  onTestFinished(exchange.close);

  const requested = once(server, "request");
  const answer = await exchange.fetch(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  const response: ServerResponse = (await requested)[1];
  const reader = answer.body!.getReader();
  for (let beat = 0; beat < 5; beat++) {
    clock.advanceTimersByTime(90_000);
    response.write(":\n\n");
    await reader.read();
  }
  expect(exchange.endedBy).toBeUndefined();

  const hungUp = once(response, "close");
  clock.advanceTimersByTime(100_000);
  await expect(reader.read()).rejects.toThrow();
  await hungUp;
  expect(exchange.endedBy).toBe("silence");
});
