import { readFileSync } from "node:fs";

const counts = new Map();
for (const word of readFileSync(process.argv[2], "utf8").toLowerCase().match(/\p{L}+/gu) ?? []) {
  counts.set(word, (counts.get(word) ?? 0) + 1);
}
const rows = [...counts].sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0]));
for (const [word, count] of rows) console.log(`${count} ${word}`);
