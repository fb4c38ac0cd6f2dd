import { test as base, expect, request } from "@playwright/test";
import { stringify } from "yaml";
import { FULL } from "../../server/machine/testing/full";
import { CALCULATOR, calculatorContract } from "../support/scripts";
import { newSite } from "../support/site";

export { expect };

export const OWNER = { name: "Owner", email: "owner@belay.invalid", password: "correct horse battery" };
export const PHONE = { width: 390, height: 844 };

const START_MS = 300_000;

/** A real server with no owner yet. Each contract gets a scripted model of its own, behind the provider's real SDK. */
export async function startBelay(extraEnv = {}) {
  const site = newSite({ BELAY_ALLOW_HOSTS: "127.0.0.1", ...extraEnv });
  const scripts = new Map();
  try {
    // A turn may be a promise, which holds the run at that point until the test settles it.
    await site.model((seen) => scripts.get(seen.model).shift(seen) ?? { status: 400, body: "The script has ended." });
    const server = await site.up();
    const [link] = await server.printed(/http\S+\/welcome\?token=\S+(?=\n)/);
    return {
      url: server.url,
      link,
      site,
      stop: site.remove,
      /** The id of a model that answers every request with `turnFor(request)`. */
      model(turnFor) {
        const model = `claude-sonnet-4-5-${scripts.size}`;
        scripts.set(model, { shift: turnFor });
        return `anthropic/${model}`;
      },
      contract(script, fields = {}, files = CALCULATOR) {
        // The suffix tells scripts apart, and the price table still knows the name.
        const model = `claude-sonnet-4-5-${scripts.size}`;
        scripts.set(model, [...script]);
        const source = site.repository(files);
        const contract = calculatorContract(source, { agent: { model: `anthropic/${model}` }, ...fields });
        if (fields.agent?.context_tokens) contract.agent = { model: `anthropic/${model}`, ...fields.agent };
        return { source, text: stringify(contract, { lineWidth: 0 }) };
      },
    };
  } catch (error) {
    await site.remove();
    throw error;
  }
}

async function ownerSession({ url, link }) {
  const client = await request.newContext({ baseURL: url, extraHTTPHeaders: { origin: url } });
  const token = new URL(link).searchParams.get("token");
  await expect(await client.post("/api/auth/first-owner", { data: { ...OWNER, token } })).toBeOK();
  await expect(await client.post("/api/auth/sign-in/email", { data: OWNER })).toBeOK();
  const state = await client.storageState();
  await client.dispose();
  return state;
}

/** Every test fails on a console error, an uncaught exception, a policy violation or a request to another site. */
export const watchedTest = base.extend({
  context: async ({ context }, use) => {
    const faults = [];
    context.on("weberror", (error) => faults.push(String(error.error())));
    context.on("console", (message) => {
      // The browser itself logs each refusal that a test provokes, such as a wrong password.
      const provoked = /status of 4\d\d|net::ERR_(FAILED|INCOMPLETE_CHUNKED_ENCODING)/.test(message.text());
      const isAsset = /\/_next\/static\/|\.(svg|ico)$/.test(message.location().url);
      if (message.type() === "error" && (!provoked || isAsset)) faults.push(message.text());
    });
    context.on("request", (sent) => {
      if (!/^(http:\/\/127\.0\.0\.1:|blob:|data:)/.test(sent.url())) faults.push(`A request to ${sent.url()}`);
    });
    await context.addInitScript(() =>
      addEventListener("securitypolicyviolation", (event) =>
        console.error(`${event.violatedDirective} blocked ${event.blockedURI} in ${event.sourceFile}`),
      ),
    );
    await use(context);
    expect(faults).toEqual([]);
  },
});

/** A page that is signed in to the worker's one server. */
export const test = watchedTest.extend({
  belay: [
    // oxlint-disable-next-line no-empty-pattern
    async ({}, use) => {
      const belay = await startBelay();
      try {
        await use({ ...belay, session: await ownerSession(belay) });
      } finally {
        await belay.stop();
      }
    },
    { scope: "worker", timeout: START_MS },
  ],
  baseURL: ({ belay }, use) => use(belay.url),
  storageState: ({ belay }, use) => use(belay.session),
  api: ({ context }, use) =>
    use({
      query: (path, input) =>
        dataOf(context.request.get(`/api/trpc/${path}`, { params: { input: JSON.stringify(input) } })),
      mutate: (path, data) => dataOf(context.request.post(`/api/trpc/${path}`, { data })),
    }),
  startRun: ({ belay, api }, use) =>
    use(async (script, fields?, files?) => {
      const { source, text } = belay.contract(script, fields, files);
      return { source, ...(await api.mutate("runs.start", { contract: text })) };
    }),
});

export const inFull = FULL ? test : test.skip;

async function dataOf(sent) {
  const response = await sent;
  await expect(response).toBeOK();
  return (await response.json()).result.data;
}

/** A model turn that waits for `release`. */
export function held(turn) {
  let release;
  return { turn: new Promise((resolve) => (release = () => resolve(turn))), release };
}

export async function writeContract(page, text) {
  await page.getByRole("textbox", { name: "Contract" }).click();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

export async function downloadBy(control) {
  const [file] = await Promise.all([control.page().waitForEvent("download"), control.click()]);
  return file;
}

export const region = (page, name) => page.getByRole("region", { name, exact: true });
export const button = (page, name) => page.getByRole("button", { name, exact: typeof name === "string" });
/** The steps of a trace that hold this text. */
export const step = (page, hasText) => page.locator("li[data-index]", { hasText });
