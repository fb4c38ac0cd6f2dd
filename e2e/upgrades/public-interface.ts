import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { EXIT } from "@/cli/exit";
import { buildProgram } from "@/cli/program";
import nextConfig from "@/next.config.mjs";
import { ROUTES } from "@/server/api/http/routes";
import { operations } from "@/server/api/rest/operations";
import { writtenTriggerSchema } from "@/server/automation/triggers/definition";
import { sha256 } from "@/server/base/digest";
import { holds, ROLES } from "@/server/base/roles";
import { writtenSchema } from "@/server/contract/written";
import { knownMigrations } from "@/server/database/migrate";
import { ensureApiBuilt, RESULT_SCHEMAS } from "@/server/machine/api-build";
import { packageRoot } from "@/server/machine/package-root";
import { runEventSchema } from "@/server/run/events";
import { WEBHOOK_DATA } from "@/server/run/webhook-events";
import { writtenWorkflowSchema } from "@/server/workflow/written";

const read = (path) => readFileSync(join(packageRoot(), path), "utf8");
const mapped = (list, entryOf) => Object.fromEntries(list.map(entryOf));
const schemaOf = (parser, io = "input") => z.toJSONSchema(parser, { io, unrepresentable: "any" });

/**
 * All that a program can be written against. `facts` must stay true. `takes` has a JSON Schema for each thing that Belay
 * reads, and `gives` for each that it writes. Those refer to `named`.
 */
export async function publicInterface() {
  await ensureApiBuilt();
  const { results, named } = JSON.parse(read(RESULT_SCHEMAS));
  const verbs = verbsOf(buildProgram());
  const events = runEventSchema.options;
  return withoutProse({
    facts: [
      ...Object.entries(EXIT).map(([name, code]) => `exit code ${code} means ${name}`),
      ...operations().map(({ name, type, method, path }) => `${type} ${name} at ${method} ${path}`),
      ...ROUTES.map(({ path }) => `route ${path}`),
      ...(await pages()).map((path) => `page ${path}`),
      ...exportsOfPackage(),
      ...knownMigrations().map(
        (name) => `migration ${name} ${sha256(read(`prisma/migrations/${name}/migration.sql`))}`,
      ),
    ],
    takes: {
      ...mapped(verbs, ({ name, command }) => [name, usageOf(command)]),
      contract: schemaOf(writtenSchema),
      workflow: schemaOf(writtenWorkflowSchema),
      trigger: schemaOf(writtenTriggerSchema),
      ...mapped(operations(), ({ name, fields }) => [`input of ${name}`, { type: "object", ...fields }]),
      ...mapped(operations(), ({ name, meta }) => [`role for ${name}`, rolesFrom(meta.needs)]),
      ...mapped(ROUTES, ({ path, method }) => [`method of ${path}`, { type: "string", enum: method && [method] }]),
      ...mapped(events, (event) => [`stored event ${event.shape.type.value}`, schemaOf(event)]),
    },
    gives: {
      ...mapped(Object.entries(results), ([name, schema]) => [`result of ${name}`, schema]),
      ...mapped(Object.entries(WEBHOOK_DATA), ([type, data]) => [`webhook ${type}`, schemaOf(data, "output")]),
    },
    named,
  });
}

function verbsOf(command, parents = []) {
  return [command.name(), ...command.aliases()].flatMap((word) => [
    { name: [...parents, word].join(" "), command },
    ...command.commands.flatMap((child) => verbsOf(child, [...parents, word])),
  ]);
}

/** A command line as if it were an object, so that one rule compares verbs, files and procedures. */
function usageOf({ registeredArguments, options }) {
  const valueOf = ({ variadic, argChoices, defaultValue }, type) => ({
    type: variadic ? [type, "array"] : type,
    enum: argChoices,
    default: defaultValue,
  });
  const fields = [
    ...registeredArguments.map((each, at) => [`argument ${at + 1}`, valueOf(each, "string"), each.required]),
    ...options.flatMap((each) => {
      const value = valueOf(each, each.required || each.optional ? "string" : "boolean");
      return [
        [each.long, value, each.mandatory],
        [each.short, value],
      ].filter(([flag]) => flag);
    }),
  ];
  const required = fields.filter(([, , isRequired]) => isRequired).map(([name]) => name);
  return { type: "object", properties: Object.fromEntries(fields), required };
}

function rolesFrom(needed = "owner") {
  return { type: "string", enum: ROLES.filter((role) => holds(role, needed)) };
}

async function pages() {
  const files = readdirSync(join(packageRoot(), "app"), { recursive: true }).filter((file) =>
    /\bpage\.tsx$/.test(file),
  );
  const paths = files.map((file) => `/${file}`.replace(/\/\(.*?\)|\/page\.tsx$/g, "").replace(/\[\w+\]/g, ":id"));
  const redirected = (await nextConfig.redirects()).map(({ source }) => source.replace(/:\w+/g, ":id"));
  return [...paths, ...redirected].toSorted();
}

function exportsOfPackage() {
  const { bin, exports } = JSON.parse(read("package.json"));
  const declarations = read("dist/client/index.d.ts") + read("dist/client/router.d.ts");
  // The build numbers types that share a name, in an order that means nothing.
  const names = declarations.matchAll(/^export (?:declare )?(?:function|type|interface) ([a-z]+)\b/gim);
  return [
    ...Object.keys(bin).map((name) => `command ${name}`),
    ...Object.keys(exports).map((path) => `export ${path}`),
    ...[...names].map(([, name]) => `export ${name} of belay/client`),
  ];
}

/** A field may be called `description` too, and then holds a schema. */
function withoutProse(value) {
  const isProse = (key, each) => ["description", "title", "$schema"].includes(key) && typeof each === "string";
  return JSON.parse(JSON.stringify(value, (key, each) => (isProse(key, each) ? undefined : each)));
}
