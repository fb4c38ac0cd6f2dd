/** An agent on the vendors' own SDKs, told nothing but its environment. It prints what each stream came to. */
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import OpenAI from "openai";

const messages = [{ role: "user", content: "Hello" }];
const asks = [
  () => new Anthropic().messages.stream({ model: "claude-haiku-4-5", max_tokens: 100, messages }).finalText(),
  () =>
    new OpenAI().chat.completions
      .stream({ model: "gpt-4o", messages, stream_options: { include_usage: true } })
      .finalContent(),
  async () => {
    let text = "";
    for await (const event of await new OpenAI().responses.create({ model: "gpt-5", input: messages, stream: true }))
      if (event.type === "response.output_text.delta") text += event.delta;
    return text;
  },
  async () => {
    let text = "";
    const { models } = new GoogleGenAI({});
    for await (const chunk of await models.generateContentStream({ model: "gemini-2.5-pro", contents: "Hello" }))
      text += chunk.text ?? "";
    return text;
  },
];
for (const ask of asks) console.log(JSON.stringify(await ask().catch(({ status, message }) => ({ status, message }))));
