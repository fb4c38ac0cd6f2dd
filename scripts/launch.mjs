import { exitOnSetUpFailure, setUp } from "./set-up/set-up.mjs";

if (process.env.npm_lifecycle_event === "start" && process.env.npm_package_name === "belay") {
  (await import("./end-with-parent.mjs")).endWithParent();
}
await setUp().catch(exitOnSetUpFailure);
await import(new URL("../dist/main.js", import.meta.url).href);
