import { createTRPCClient, localLink } from "@trpc/client";
import { afterAll, beforeAll } from "vitest";
import { stringify } from "yaml";
import { connectAlone } from "@/cli/alone";
import { apiAt } from "@/cli/connect";
import { appRouter } from "@/server/api/router";
import { HOME_ORGANISATION } from "@/server/auth/caller";
import { readSettings } from "@/server/machine/settings";
import { selectSandbox } from "@/server/sandbox/select";
import { startWorker } from "@/workers/worker";
import { CALCULATOR, calculatorContract } from "./scripts";
import { newSite, until } from "./site";

/**
 * One running server for a test file. Each scenario is a run with a scripted model of its own, reached through the
 * API with a token.
 */
export function useServer(extraEnv = {}) {
  return useScenarios(extraEnv, async (shared) => {
    const { url, output } = await shared.site.up();
    Object.assign(shared, { url, output });
    shared.token = (await shared.site.belay("token", "create", "tests")).stdout.trim();
    shared.api = apiAt(shared.url, shared.token);
  });
}

/**
 * The same API and worker inside the test's own process, with no HTTP and no pages, so it starts faster. `api` is the
 * operator's, `as(actor, { role, organisationId, projectId, readOnly })` is anyone else's, by default a lead's, and
 * `settings` is live: a test may add to `allowHosts` or `env`.
 */
export function useEngine(extraEnv = {}) {
  return useScenarios(extraEnv, async (shared) => {
    const { api, settings, journal } = await connectAlone(readSettings(shared.site.env));
    const worker = await startWorker({ settings, journal, sandbox: await selectSandbox(settings) }, 8);
    const as = (actor, rights = {}) => {
      const caller = { organisationId: HOME_ORGANISATION, actor, role: "lead", ...rights };
      const context = { settings, journal, caller };
      return createTRPCClient({ links: [localLink({ router: appRouter, createContext: async () => context })] });
    };
    Object.assign(shared, { api, settings, journal, as });
    return () => worker.stop().finally(() => journal.close());
  });
}

function useScenarios(extraEnv, open) {
  const site = newSite(extraEnv);
  const scripts = new Map();
  const shared = { site, api: undefined, start, run, model: newModel };
  let provider, close;

  beforeAll(async () => {
    await site.withReadyDatabase();
    provider = await site.model(nextTurn);
    close = await open(shared);
  });
  afterAll(async () => {
    await close?.();
    await site.remove();
  });

  /** A function in a script looks at the request, and gives the turns that take its place. */
  function nextTurn(request) {
    const script = scripts.get(request.model);
    if (typeof script[0] === "function") script.unshift(...script.shift()(request));
    return script.shift() ?? { status: 400, body: "The script has ended." };
  }

  /** The id of one more model with a script of its own. */
  function newModel(script, name = "claude-sonnet-4-5") {
    const model = `${name}-${scripts.size}`;
    scripts.set(model, [...script]);
    return `anthropic/${model}`;
  }

  async function start(script, fields = {}, files = CALCULATOR, project?) {
    const { api } = shared;
    // The suffix tells scenarios apart, and the price table still knows the name.
    const model = `claude-sonnet-4-5-${scripts.size}`;
    scripts.set(model, [...script]);
    const source = site.repository(files);
    const contract = calculatorContract(source, { agent: { model: `anthropic/${model}` }, ...fields });
    if (fields.agent?.context_tokens) contract.agent = { model: `anthropic/${model}`, ...fields.agent };
    // A fallback goes on with the same script.
    const fallback = fields.agent?.fallback;
    const models = [model, fallback?.split("/")[1]];
    if (fallback) {
      contract.agent = { model: `anthropic/${model}`, fallback };
      scripts.set(models[1], scripts.get(model));
    }
    const { runId } = await api.runs.start.mutate({ contract: stringify(contract), project });

    async function events(type?) {
      const all = [];
      for (let page; page?.length !== 0; all.push(...page))
        page = (await api.runs.journal.query({ runId, afterSeq: all.length })).events;
      return all.filter((event) => !type || event.type === type);
    }
    return {
      runId,
      source,
      model: `anthropic/${model}`,
      events,
      results: () => events("call.finished"),
      requests: () => provider.requests.filter((request) => models.includes(request.model)),
      /** The run once it has finished or waits for a person. */
      settled: () =>
        until(async () => {
          const view = await api.runs.get.query({ runId });
          const [interruption] = view.status === "queued" ? await events("run.interrupted") : [];
          if (interruption) throw new Error(interruption.message);
          return ["finished", "waiting"].includes(view.status) && view;
        }, "the run to settle"),
    };
  }

  async function run(script, fields?, files?) {
    const scenario = await start(script, fields, files);
    return { ...scenario, ...(await scenario.settled()) };
  }

  return shared;
}
