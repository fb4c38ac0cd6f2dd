import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { compileFunction } from "node:vm";
import { packageRoot } from "@/server/machine/package-root";

/** Reads the constants from the source, so that a module need not export them for the manual's sake. */
export function valueOf(figure) {
  if (typeof figure === "number") return figure;
  const [file, expression] = figure.split("#");
  const value = evaluate(join(packageRoot(), "server", file), expression);
  if (!Number.isFinite(value)) throw new Error(`${figure} is no number.`);
  return value;
}

function evaluate(file, expression) {
  const names = expression.replace(/"[^"]*"|\/\/.*|\/\*.*?\*\//g, "").match(/(?<![.\w])[A-Z][A-Z_\d]+\b/g) ?? [];
  return compileFunction(`return (${expression})`, names)(...names.map((name) => constant(file, name)));
}

function constant(file, name) {
  const source = readFileSync(file.endsWith(".mjs") ? file : `${file}.ts`, "utf8");
  const own = new RegExp(`^(?:export )?const ${name}\\b[^=]*= ([^;]+?)(?: as const)?;`, "m").exec(source)?.[1];
  if (own) return evaluate(file, own);
  const from = new RegExp(`^import \\{[^}]*\\b${name}\\b[^}]*\\} from "(.+)"`, "m").exec(source)?.[1];
  if (!from) throw new Error(`${file} has no constant ${name}.`);
  return constant(from.startsWith("@/") ? join(packageRoot(), from.slice(2)) : join(dirname(file), from), name);
}

const LARGER_UNITS = {
  bytes: [
    ["GiB", 2 ** 30],
    ["MiB", 2 ** 20],
    ["KiB", 2 ** 10],
  ],
  ms: [
    ["days", 86_400_000],
    ["hours", 3_600_000],
    ["minutes", 60_000],
    ["seconds", 1000],
  ],
};

export function describeFigure(value, unit) {
  const [name, size] = LARGER_UNITS[unit]?.find(([, each]) => value % each === 0) ?? [unit, 1];
  const count = value / size;
  return `${count.toLocaleString("en-US")} ${count === 1 ? name.replace(/s$/, "") : name}`.trim();
}
