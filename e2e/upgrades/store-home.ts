import { execFileSync } from "node:child_process";
import { createPrivateKey } from "node:crypto";
import { homedir, hostname } from "node:os";
import { join, resolve } from "node:path";
import { openDatabase } from "@/server/database/connect";
import { ensureProgram } from "@/server/machine/programs";
import { readSettings } from "@/server/machine/settings";
import { newSite, ROOT, writeFiles } from "../support/site";
import { fillHome } from "./fill-home";
import { PRINTED } from "./releases";

const KEY_BYTES = Buffer.from("A TEST KEY THAT EVERYONE KNOWS..");
/** What precedes an Ed25519 seed in PKCS #8. */
const ED25519_HEADER = Buffer.from("302e020100300506032b657004220420", "hex");

/** Makes a home with this checkout's `belay`, and gives the files that keep it, by name. */
export async function storeHome() {
  const site = newSite();
  try {
    const keys = testKeys();
    for (const [name, text] of Object.entries(keys)) writeFiles(site.home, { [`keys/${name}`]: text });
    const server = await site.up();
    const facts = await fillHome(site, server);
    const files = { "home.json": `${JSON.stringify(facts, null, 2)}\n` };
    for (const [name, text] of Object.entries(keys)) files[`test-keys/${name}`] = text;
    for (const [run, runId] of Object.entries(facts.finished)) {
      for (const [name, verb] of Object.entries(PRINTED)) {
        const { code, stdout, stderr } = await site.belay(...verb, runId);
        if (code !== 0) throw new Error(stderr);
        files[`${run}/${name}`] = stdout;
      }
    }
    await server.stop();
    files["database.sql"] = await dumpOf(readSettings(site.env));
    refuseTracesOfThisMachine(files);
    return files;
  } finally {
    await site.remove();
  }
}

function testKeys() {
  const signing = createPrivateKey({ key: Buffer.concat([ED25519_HEADER, KEY_BYTES]), format: "der", type: "pkcs8" });
  return {
    "signing.pem": signing.export({ format: "pem", type: "pkcs8" }),
    "encryption.key": `${KEY_BYTES.toString("base64")}\n`,
  };
}

/** Plain SQL, blobs included, that needs no psql to load. The queue has a schema of its own, and is rebuilt. */
async function dumpOf(settings) {
  const database = await openDatabase(settings);
  try {
    await database.prisma.worker.deleteMany();
    const host = new URL(database.url).searchParams.get("host");
    const place = ["--host", host, "--port=5432", "--username=belay", "postgres"];
    const form = ["--rows-per-insert=1000", "--no-owner", "--no-privileges", "--exclude-schema=bullmq"];
    const program = join(await ensureProgram("postgres", settings), "pg_dump");
    const dump = execFileSync(program, [...form, ...place], { encoding: "utf8", env: {}, maxBuffer: 2 ** 26 });
    // Its own headings, psql's commands, and a setting that Postgres 15 lacks.
    return dump
      .replace(/^--\n(-- .*\n)+--\n|^-- Dumped .*\n|^\\(un)?restrict .*\n|^SET transaction_timeout .*\n/gm, "")
      .replace(/;\n{3,}/g, ";\n\n")
      .trimStart();
  } finally {
    await database.close();
  }
}

function refuseTracesOfThisMachine(files) {
  const traces = [resolve(ROOT), homedir(), process.execPath, `"${hostname()}"`, `'${hostname()}'`];
  for (const [name, text] of Object.entries(files)) {
    const opened = text.replace(/\\x([\da-f]+)/g, (_, hex) => Buffer.from(hex, "hex").toString());
    const trace = traces.find((each) => opened.includes(each));
    if (trace) throw new Error(`${name} would hold ${trace}, which belongs to this machine. Nothing was stored.`);
  }
}
