import { operations } from "@/server/api/rest/operations";
import { appRouter } from "@/server/api/router";

export const PASSWORD = "correct horse battery";

/** Someone at the HTTP gate: with `token` a program, and otherwise a browser that keeps its cookies. */
export function visitorAt(url, token?) {
  const cookies = new Map();

  async function send(path, { headers = {}, ...options } = {}) {
    const cookie = [...cookies].map((pair) => pair.join("=")).join("; ");
    const proof = token ? { authorization: `Bearer ${token}` } : cookie && { cookie, origin: url };
    const response = await fetch(new URL(path, url), {
      redirect: "manual",
      ...options,
      headers: { ...proof, ...headers },
    });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^(.*?)=([^;]*)/.exec(line);
      if (value) cookies.set(name, value);
      else cookies.delete(name);
    }
    return response;
  }

  const post = (path, body, headers = {}) =>
    send(path, {
      method: "POST",
      body: JSON.stringify(body),
      headers: { "content-type": "application/json", origin: url, ...headers },
    });

  function open(name, input, headers = {}) {
    if (appRouter._def.procedures[name]._def.type === "mutation")
      return post(`/api/trpc/${name}`, input ?? {}, headers);
    return send(`/api/trpc/${name}?input=${encodeURIComponent(JSON.stringify(input ?? {}))}`, { headers });
  }

  /** A stream that was let in is closed unread. */
  async function ask(name, input?, headers?) {
    const response = await open(name, input, headers);
    const { status } = response;
    if (response.headers.get("content-type").includes("event-stream")) {
      await response.body.cancel();
      return { status, text: "" };
    }
    const text = await response.text();
    const { result, error } = JSON.parse(text);
    return { status, text, data: result?.data, message: error?.message };
  }

  /** The status of the same call through REST. */
  async function restStatus(name, input) {
    const { method, path, key } = operations().find((each) => each.name === name);
    const fields = Object.entries(input).filter(([field, value]) => field !== key && value !== undefined);
    const at = path.replace(`{${key}}`, input[key]);
    const query = new URLSearchParams(fields.flatMap(([field, value]) => [value].flat().map((each) => [field, each])));
    const response = await (method === "GET" ? send(`${at}?${query}`) : post(at, Object.fromEntries(fields)));
    await response.body.cancel();
    return response.status;
  }

  async function call(name, input?) {
    const { status, data, message } = await ask(name, input);
    if (status !== 200) throw new Error(`${name} answered ${status}: ${message}`);
    return data;
  }

  return { send, post, open, ask, restStatus, call };
}

export const secretOf = ({ path }) => path.split("token=")[1];

/** Accepts an invitation with a new account, and signs in. */
export async function joinAt(url, invitation) {
  const person = visitorAt(url);
  const { email } = invitation;
  const account = { token: secretOf(invitation), name: email.split("@")[0], password: PASSWORD };
  for (const [path, body] of [
    ["join", account],
    ["sign-in/email", { email, password: PASSWORD }],
  ]) {
    const response = await person.post(`/api/auth/${path}`, body);
    if (!response.ok) throw new Error(await response.text());
  }
  return { ...person, email };
}
