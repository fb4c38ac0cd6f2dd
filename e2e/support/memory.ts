import { serve } from "@/server/outbound/testing/serve";
import { call, CALCULATOR, finish, HAS_SOURCE } from "./scripts";

export const remember = (kind, text, more = {}) => call("remember", { kind, text, ...more });
export const recall = (query) => call("recall", { query });

let projects = 0;

/** A new project of the test's engine, with its runs and its memory. */
export async function newProject(belay) {
  const { id: project } = await belay.api.projects.create.mutate({ name: `Project ${++projects}` });
  const { memory } = belay.api;
  const list = async (...status) => (await memory.list.query({ project, status })).items;
  return {
    project,
    list,
    texts: async (status = "active") => (await list(status)).map(({ text }) => text),
    add: (text, more = {}) => memory.add.mutate({ project, kind: "fact", text, ...more }),
    change: (verb, id, more = {}) => memory[verb].mutate({ project, id, ...more }),
    search: (query) => memory.search.query({ project, query }),
    async run(script, fields = {}, files = CALCULATOR) {
      const scenario = await belay.start([...script, finish], { acceptance: [HAS_SOURCE], ...fields }, files, project);
      return { ...scenario, ...(await scenario.settled()), brief: scenario.requests()[0]?.text };
    },
  };
}

const MEANINGS = [/car|vehicle/, /money|cents/, /./];

/** A scripted embedder behind OpenAI's and Google's formats. Texts of one "meaning" get the same vector. */
export async function serveEmbedder(env, model = "compatible/tiny") {
  const vectorOf = (text) => MEANINGS.map((_, place) => Number(place === MEANINGS.findIndex((is) => is.test(text))));
  const scripted = { fault: undefined };
  const server = await serve(({ body }, response) => {
    if (scripted.fault) return scripted.fault(response.setHeader("content-type", "application/json"));
    const { input, content, requests } = JSON.parse(body);
    if (input?.some((text) => scripted.refuses?.(text))) return response.writeHead(400).end();
    const valuesOf = ({ parts }) => ({ values: vectorOf(parts[0].text) });
    const answer = input
      ? { data: input.map((text) => ({ embedding: vectorOf(text) })) }
      : requests
        ? { embeddings: requests.map((request) => valuesOf(request.content)) }
        : { embedding: valuesOf(content) };
    return response.setHeader("content-type", "application/json").end(JSON.stringify(answer));
  });
  const { url } = server;
  const urls = { BELAY_COMPATIBLE_BASE_URL: url, OPENAI_BASE_URL: url, GEMINI_BASE_URL: url };
  Object.assign(env, urls, { BELAY_EMBEDDER: model });
  return Object.assign(scripted, server);
}
