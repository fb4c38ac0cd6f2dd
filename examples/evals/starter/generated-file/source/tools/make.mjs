import { readFileSync, writeFileSync } from "node:fs";

const rows = readFileSync("errors.txt", "utf8").trim().split("\n").map((line) => line.split(" "));
const table = Object.fromEntries(rows.map(([name, status]) => [name, Number(status)]));
writeFileSync("errors.mjs", `export const STATUS = ${JSON.stringify(table)};\n`);
