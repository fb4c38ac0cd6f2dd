import { parseTools } from "@/server/contract/parse-tools";
import { isTooDeep } from "@/server/gateway/outside/json";
import { call } from "../../../support/scripts";
import { taking } from "../../clock";
import { condition, inside, many, nested, page, quick, refused, row, seenBy, served, within, x } from "../../row";
import { effectOf, HTTP } from "./common";

const declared = (fields) => quick((n) => parseTools(JSON.stringify({ name: "a", http: HTTP, ...fields(n) })));

/** Calls a tool that GETs `path` from the service. */
const called = (path, args, isWhole = ({ status }) => status === "ok") =>
  served(async (n, { run, service }) => {
    const tools = [
      {
        name: "get",
        risk: "read",
        input: { type: "object" },
        http: { method: "POST", url: service + path(n, service) },
      },
    ];
    const { last } = await run([call("get", args(n, service))], { tools });
    return { ok: isWhole(last), output: last.output.slice(0, 300) };
  });

export const TOOLS_ROWS = page("tools", "Tools", [
  refused(
    "A tool's name, of letters, digits, `_` and `-`, with no `__`",
    "contract/written-tool#MAX_NAME_LENGTH",
    "characters",
    declared((n) => ({ name: x(n) })),
  ),
  refused(
    "A tool's condition",
    "policy/conditions/check#MAX_CONDITION_LENGTH",
    "characters",
    declared((n) => ({ preconditions: { require: condition(n, "args.a") } })),
  ),
  refused(
    "Declarations in a project's registry",
    "gateway/outside/registered#MAX_REGISTERED",
    "",
    served(async (n, { post, shared }) => {
      await shared("registry", () => post("projects.create", { name: "registry" }));
      return post("tools.save", {
        project: "registry",
        text: JSON.stringify(many(n, (each) => ({ name: `t${each}`, http: HTTP }))),
      });
    }),
  ),
  refused(
    "Arguments of an HTTP, MCP or script tool, as JSON. They may have no key `__proto__` and no infinity.",
    "gateway/registry#MAX_OUTSIDE_ARGUMENT_BYTES",
    "bytes",
    called(
      () => "/bytes/1",
      (n) => ({ a: x(n - '{"a":""}'.length) }),
    ),
  ),
  refused(
    "A URL, once filled",
    "gateway/outside/template#MAX_URL_LENGTH",
    "characters",
    called(
      () => "/bytes/1?${args.a}",
      (n, service) => ({ a: x(n - `${service}/bytes/1?`.length) }),
    ),
  ),
  row(
    "An HTTP tool's reply",
    "gateway/outside/reply#MAX_REPLY_BYTES",
    "bytes",
    "Its body is left out",
    called(
      (n) => `/bytes/${n}`,
      () => ({}),
      ({ output }) => output.includes("xxx"),
    ),
  ),
  row(
    "Nesting of arguments, a schema, a reply or a result",
    "gateway/outside/json#MAX_JSON_DEPTH",
    "levels",
    "Refused, or left out",
    quick((n) => !isTooDeep(nested(n))),
  ),
  row(
    "A read-back, within the tool's `timeout`",
    "gateway/outside/read-back#MAX_LOOK_UP_MS",
    "ms",
    "It shows nothing",
    inside(async (n, world) => {
      const fields = { timeout: "2m", confirm: { url: `${world.service}/slow/200`, within: "1s" } };
      return taking(n, /lookUp/, () => effectOf(world, "/bytes/0", fields));
    }),
  ),
  refused(
    "Checking a schema or a condition, on a thread of its own",
    "gateway/outside/thread#MAX_TASK_SECONDS",
    "seconds",
    seenBy("server/gateway/outside/arguments.test.ts", "stops a pattern that never ends"),
  ),
  refused(
    "Files of `from_base`, together",
    "gateway/outside/from-base#MAX_BYTES",
    "bytes",
    within(
      0.01,
      served(async (n, { run, service }) => {
        const tools = [
          {
            name: "send",
            risk: "external",
            input: { type: "object", properties: { a: { type: "string" } } },
            from_base: { a: "a" },
            http: { method: "POST", url: `${service}/bytes/0` },
          },
        ];
        return (await run([call("send", {})], { tools, files: { a: x(n) } })).status === "waiting";
      }),
    ),
  ),
]);
