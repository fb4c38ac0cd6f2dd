cat > settings.mjs <<'END'
import { readFile } from "node:fs/promises";

export async function loadSettings(path) {
  const text = await readFile(path, "utf8").catch((error) => (error.code === "ENOENT" ? "{}" : Promise.reject(error)));
  return { port: 80, ...JSON.parse(text) };
}
END
cat > bin/port.mjs <<'END'
import { loadSettings } from "../settings.mjs";

console.log((await loadSettings(process.argv[2]).catch(() => process.exit(3))).port);
END
