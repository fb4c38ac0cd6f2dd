import { expect, test } from "vitest";
import { useEngine } from "./support/scenarios";

const belay = useEngine();

test("forwards", async () => {
  const command = `curl -sS $ANTHROPIC_BASE_URL/v1/messages?beta=true -H "x-api-key: $ANTHROPIC_API_KEY" -d '{"model":"claude-sonnet-4-5-0","messages":[{"role":"user","content":"hi"}]}'; sed -i 's/a - b/a + b/' src/add.js`;
  const result = await belay.run([{ text: "Hello" }], { agent: { command } });
  expect((await result.events("agent.said")).map(({ text }) => text).join("")).toContain("message_stop");
});
