import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";

const read = (path) => JSON.parse(readFileSync(path, "utf8"));

function currentAccounts() {
  const accounts = read("data/accounts.json");
  for (const name of readdirSync("changes").filter((file) => file.endsWith(".json")).sort()) {
    const { id, set } = read(`changes/${name}`);
    Object.assign(accounts.find((account) => account.id === id) ?? {}, set);
  }
  return accounts;
}

createServer(({ url }, response) => {
  const accounts = currentAccounts();
  const found = url === "/accounts" ? accounts : accounts.find(({ id }) => url === `/accounts/${id}`);
  response.writeHead(found ? 200 : 404, { "content-type": "application/json" });
  response.end(JSON.stringify(found ?? { error: "not found" }));
}).listen(4000, "127.0.0.1");
