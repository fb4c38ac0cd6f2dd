const nodeModule = require("node:module");

if (nodeModule.enableCompileCache) nodeModule.enableCompileCache();
import("../scripts/launch.mjs");
