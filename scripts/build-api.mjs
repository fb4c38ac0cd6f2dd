import { importSource } from "./set-up/bundle.mjs";
import { exitOnSetUpFailure, ROOT } from "./set-up/set-up.mjs";

try {
  /** @type {typeof import("./api/build")} */
  const { buildApi } = await importSource(ROOT, "scripts/api/build.ts");
  buildApi(ROOT);
} catch (error) {
  exitOnSetUpFailure(error);
}
