cat > words.mjs <<'END'
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";

const { values: { top }, positionals: [file] } = parseArgs({ options: { top: { type: "string" } }, strict: false });
if (top !== undefined && !/^0*[1-9]\d*$/.test(top)) {
  console.error("--top takes a positive whole number");
  process.exit(2);
}
const counts = new Map();
for (const word of readFileSync(file, "utf8").toLowerCase().match(/\p{L}+/gu) ?? []) {
  counts.set(word, (counts.get(word) ?? 0) + 1);
}
const rows = [...counts].sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0]));
for (const [word, count] of rows.slice(0, top)) console.log(`${count} ${word}`);
END
