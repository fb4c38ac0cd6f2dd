import { call, together } from "../../../support/scripts";
import { taking } from "../../clock";
import { counting, inside, many, page, refused, row, served, slow, x } from "../../row";
import { allOk } from "./common";

const note = (fields) =>
  slow(async (n) =>
    (await import("@/server/gateway/tools/remember")).rememberTool.input.safeParse({
      kind: "fact",
      text: "a",
      ...fields(n),
    }),
  );

export const MEMORY_ROWS = page("memory", "Memory", [
  refused(
    "A note, its reason or a query",
    "run/memory#MAX_MEMORY_CHARACTERS",
    "characters",
    note((n) => ({ text: x(n) })),
  ),
  refused(
    "A topic",
    "run/memory#MAX_TOPIC_CHARACTERS",
    "characters",
    note((n) => ({ topic: x(n) })),
  ),
  refused(
    "Files that are tied to one memory",
    "memory/ties#MAX_TIES",
    "",
    note((n) => ({ files: many(n) })),
  ),
  refused(
    "Notes for the project from one run",
    "gateway/tools/remember#MAX_FOR_PROJECT",
    "",
    allOk((n) => [
      together(
        ...many(n, (each) => call("remember", { kind: "fact", scope: "project", text: `Port ${each} is taken.` })),
      ),
    ]),
  ),
  refused(
    "Pinned memories of a project",
    "memory/curate#MAX_PINNED",
    "",
    served(counting((n, { post }) => post("memory.add", { kind: "fact", text: `Rule ${n} holds.`, pinned: true }))),
  ),
  refused(
    "Results of a search",
    "memory/search#MAX_FOUND",
    "",
    served((limit, { get }) => get("memory.search", { query: "a", limit })),
  ),
  row(
    "Dimensions of a vector",
    "models/embedder#MAX_DIMENSIONS",
    "",
    "The embedder fails",
    slow(async (n) =>
      (await import("@/server/models/embedder")).unitVectors({ id: "a", embed: async () => [many(n, () => 1)] }, ["a"]),
    ),
  ),
  row(
    "One request to a hosted embedder",
    "models/embedder#MAX_SECONDS",
    "seconds",
    "The embedder fails",
    inside(async (n, { settings }) => {
      const { openEmbedder } = await import("@/server/models/embedder");
      const embedder = await openEmbedder({
        ...settings,
        env: { ...settings.env, BELAY_EMBEDDER: "openai/a" },
      });
      // The service is slow, and then gives no vectors.
      const embed = () => embedder.embed(["a"], new AbortController().signal).catch(({ message }) => message);
      return !(await taking(n * 1000, /embed/, embed)).includes("no answer");
    }),
  ),
]);
