node <<'END'
const fs = require("node:fs");
const rows = (file) => fs.readFileSync(file, "utf8").trim().split("\n").slice(1).map((line) => line.split(","));
const owed = new Map(rows("invoices.csv").filter((row) => row[2] !== "void").map(([id, euros]) => [id, Math.round(euros * 100)]));
for (const [, reference, cents] of new Map(rows("payments.csv").map((row) => [row[0], row])).values()) {
  const id = reference.replaceAll(" ", "").toUpperCase();
  if (owed.has(id)) owed.set(id, owed.get(id) - cents);
}
fs.writeFileSync("unpaid.json", JSON.stringify(Object.fromEntries([...owed].filter(([, cents]) => cents > 0))));
END
