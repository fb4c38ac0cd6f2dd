// A stand-in for Belay that a test can kill. Arguments: a folder and a script. Prints the script's output.
import { readSettings } from "@/server/machine/settings";
import { selectSandbox } from "../select";

const [folder = "", script = ""] = process.argv.slice(2);
const sandbox = await selectSandbox(readSettings());
const session = await sandbox.open({ workspace: folder, home: folder, env: {}, network: { hosts: ["a.test"] } });
process.stdout.write((await session.spawn({ script, timeoutMs: 600_000, outputLimit: 10_000 })).output);
await session.close();
