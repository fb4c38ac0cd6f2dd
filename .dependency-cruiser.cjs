const swc = require("@swc/core");

// dependency-cruiser has no setting that turns on JSX in this parser.
const { parseFileSync } = swc;
swc.parseFileSync = (file, options) => parseFileSync(file, { ...options, tsx: file.endsWith(".tsx") });

const PURE = [
  "server/contract",
  "server/policy",
  "server/run",
  "server/receipt",
  "server/project",
  "server/harness",
  "server/workflow",
];

/** From the bottom up. A folder may import its own layer and those below it. */
const LAYERS = {
  base: ["server/base"],
  pure: PURE,
  machine: ["server/machine"],
  storage: ["server/database", "server/queue", "server/s3"],
  wire: ["server/outbound"],
  resources: [
    "server/journal",
    "server/secrets",
    "server/workspace",
    "server/sandbox",
    "server/models",
    "server/signing",
  ],
  capabilities: [
    "server/forge",
    "server/gateway",
    "server/context",
    "server/memory",
    "server/knowledge",
    "server/agents",
    "server/verify",
  ],
  engine: ["server/engine"],
  "around-runs": [
    "server/automation",
    "server/drafting",
    "server/inbox",
    "server/learning",
    "server/metrics",
    "server/telemetry",
    "server/retention",
    "server/search",
    "server/backup",
    "server/webhooks",
  ],
  access: ["server/auth", "server/api"],
  doors: ["cli", "workers"],
};

const TEST_CODE = "\\.test\\.tsx?$|/testing/|^e2e/";
const PAGES = "^(app|components)/";
const inside = (folders) => `^(${folders.join("|")})/`;
const layers = Object.values(LAYERS);

const directionRules = Object.keys(LAYERS).map((name, index) => ({
  name: `${name}-imports-point-down`,
  from: { path: inside(layers[index]), pathNot: TEST_CODE },
  to: { path: inside([...layers.slice(index + 1).flat(), "app", "components", "scripts"]) },
}));

const rules = [
  ...directionRules,
  { name: "no-cycles", from: {}, to: { circular: true } },
  { name: "imports-resolve", from: {}, to: { couldNotResolve: true, path: "^(\\.|@/)" } },
  {
    name: "every-folder-has-a-layer",
    from: { path: "^(server|cli|workers)/", pathNot: TEST_CODE },
    to: { path: "^server/", pathNot: inside(layers.flat()) },
  },
  {
    name: "pure-code-does-no-io",
    from: { path: inside([...LAYERS.base, ...PURE]), pathNot: TEST_CODE },
    to: {
      path: [
        "^(node:)?(fs|child_process|net|tls|dgram|dns|https?|http2|os|worker_threads)(/|$)",
        "^(node_modules/)?(pg|@prisma|bullmq|ioredis)(/|$)",
      ],
    },
  },
  {
    // That they take only types from server/api is a rule in .oxlintrc.json: this parser cannot tell.
    name: "pages-import-only-pure-code",
    from: { path: PAGES, pathNot: TEST_CODE },
    to: { path: "^(server|cli|workers|scripts)/", pathNot: inside([...LAYERS.base, ...PURE, "server/api"]) },
  },
  {
    name: "product-imports-no-test-code",
    from: { pathNot: TEST_CODE },
    to: { path: TEST_CODE, pathNot: "^node_modules/" },
  },
];

module.exports = {
  forbidden: rules.map((rule) => ({ severity: "error", ...rule })),
  options: {
    // dependency-cruiser cannot drive TypeScript 7, and would read no .ts file without another parser.
    parser: "swc",
    doNotFollow: { path: ["node_modules", "^server/database/generated/"] },
    webpackConfig: { fileName: `${__dirname}/scripts/import-alias.cjs` },
    enhancedResolveOptions: {
      extensions: [".ts", ".tsx", ".js", ".mjs", ".json"],
      exportsFields: ["exports"],
      conditionNames: ["import", "require", "node", "default"],
    },
  },
};
