import { expect, it } from "vitest";
import { loadImages } from "@/server/context/images";
import { MODEL_IDS, memoryBlobs, requestOf, scripted, TASK } from "./testing/harness";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const URL = `data:image/png;base64,${PNG}`;
const ON_THE_WIRE = {
  anthropic: { type: "image", source: { type: "base64", media_type: "image/png", data: PNG } },
  openai: { type: "input_image", image_url: URL },
  google: { inlineData: { mimeType: "image/png", data: PNG } },
  compatible: { type: "image_url", image_url: { url: URL } },
};

async function requestWith(bytes = Buffer.from(PNG, "base64"), isError = false) {
  const blobs = memoryBlobs();
  const images = [await blobs.put(bytes)];
  const request = requestOf([
    TASK,
    { role: "assistant", parts: [{ type: "call", id: "c1", name: "browser", args: {} }] },
    { role: "tool", results: [{ callId: "c1", name: "browser", output: "A page.", isError, images }] },
  ]);
  return { ...request, images: await loadImages(request.messages, blobs) };
}
const { signal } = new AbortController();

it.each(MODEL_IDS)("sends %s the image of a result, and of an error, in its own format", async (id) => {
  const { model, server } = await scripted(id, [{ text: "Seen." }, { text: "Seen." }]);
  for (const isError of [false, true]) {
    expect(await model.reply(await requestWith(undefined, isError), signal)).toMatchObject({ ok: true });
  }
  expect(server.requests).toHaveLength(2);
  for (const { body, toolResults } of server.requests) {
    expect(JSON.stringify(body)).toContain(JSON.stringify(ON_THE_WIRE[id.split("/")[0]]).slice(0, -1));
    expect(toolResults).toEqual(["A page."]);
  }
});

it.each([
  [400, "unknown variant `image_url`"],
  [500, "image input is not supported"],
])("falls back to text after a %i, and does not send that image again", async (status, body) => {
  const { model, server } = await scripted("compatible/local", [{ status, body }, { text: "Ok." }, { text: "Ok." }]);
  const request = await requestWith();
  expect([await model.reply(request, signal), await model.reply(request, signal)]).toMatchObject([
    { ok: true },
    { ok: true },
  ]);
  expect(server.requests.map((seen) => JSON.stringify(seen.body).includes(PNG))).toEqual([true, false, false]);
  expect(server.requests[1].toolResults[0]).toContain("cannot be shown to you");
});

it("keeps the image when the server is merely busy", async () => {
  const { model, server } = await scripted("compatible/local", [{ status: 503, body: "busy" }]);
  expect(await model.reply(await requestWith(), signal)).toMatchObject({ failure: { retryable: true } });
  expect(server.requests).toHaveLength(1);
});

it("sends nothing that is no image, or too large", async () => {
  const huge = Buffer.concat([Buffer.from(PNG, "base64"), Buffer.alloc(4 * 1024 * 1024)]);
  for (const bytes of [Buffer.from("<svg/>"), huge]) expect((await requestWith(bytes)).images.size).toBe(0);
});
