import { randomUUID } from "node:crypto";
import { Annotation, DeltaChannel, END, START, StateGraph } from "@langchain/langgraph";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import pg from "pg";
import { replyOf, resultOf, serve } from "./serve.mjs";

const [url] = process.argv.slice(2);
const checkpointer = new PostgresSaver(new pg.Pool({ connectionString: url, max: 20 }), undefined, {
  schema: "langgraph",
});
await checkpointer.setup();

// The delta channel stores each message once, and not the whole list at every step.
const State = Annotation.Root({
  messages: new DeltaChannel((messages, writes) => messages.concat(...writes)),
  turns: Annotation(),
});

const graph = new StateGraph(State)
  .addNode("model", ({ messages }) => ({ messages: [replyOf(messages.length / 2)] }))
  .addNode("tool", ({ messages }) => ({ messages: [resultOf(messages.at(-1))] }))
  .addEdge(START, "model")
  .addEdge("model", "tool")
  .addConditionalEdges("tool", ({ messages, turns }) => (messages.length < 2 * turns ? "model" : END))
  .compile({ checkpointer });

// "sync" is its one mode in which a step is stored before the next begins.
serve(async (turns) => {
  const options = { configurable: { thread_id: randomUUID() }, recursionLimit: 2 * turns + 10, durability: "sync" };
  return (await graph.invoke({ messages: [], turns }, options)).messages.length / 2;
});
