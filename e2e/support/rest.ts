import { Ajv2020 } from "ajv/dist/2020.js";

/** A REST client that knows only what the server's OpenAPI document says, and holds each answer to it. */
export async function restAt(url, defaultToken) {
  const document = await (await fetch(`${url}/api/openapi.json`)).json();
  const ajv = new Ajv2020({ strict: false, validateFormats: false, inlineRefs: false }).addSchema(document, "document");
  const routes = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method, ...operation })),
  );

  async function send(name, input = {}, token = defaultToken) {
    const { path, method, responses } = routes.find(({ operationId }) => operationId === name);
    const fields = { ...input };
    const filled = path.replace(
      /\{(\w+)\}/,
      (_, key) => (delete fields[key], encodeURIComponent(input[key] ?? "none")),
    );
    const query = new URLSearchParams(
      Object.entries(fields).flatMap(([key, value]) => [value ?? []].flat().map((each) => [key, each])),
    );
    const response = await fetch(url + filled + (method === "get" ? `?${query}` : ""), {
      method: method.toUpperCase(),
      headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) },
      body: method === "get" ? undefined : JSON.stringify(fields),
    });
    const { status } = response;
    const body = await response.json();
    if (!responses[status]) throw new Error(`${name} answered ${status}, which its document lacks: ${body?.message}`);
    const place =
      responses[status].$ref ??
      `#/paths/${encodeURIComponent(path.replaceAll("/", "~1"))}/${method}/responses/${status}`;
    const validate = ajv.getSchema(`document${place}/content/application~1json/schema`);
    if (!validate(body)) throw new Error(`${name} broke its schema: ${ajv.errorsText(validate.errors.slice(0, 5))}`);
    return { status, body };
  }

  async function call(name, input?) {
    const { status, body } = await send(name, input);
    if (status !== 200) throw new Error(`${name} answered ${status}: ${body.message}`);
    return body;
  }

  return { document, routes, send, call };
}
