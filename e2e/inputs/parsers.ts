import { commentIn } from "@/cli/comment-text";
import { readDockerfile, readTestScript } from "@/cli/evals/harbor-environment";
import { parseSuiteFile } from "@/cli/evals/suite-file";
import { readInstances } from "@/cli/evals/swe-bench";
import { fileDiffs } from "@/components/diff/file-diffs";
import { stretchesOf } from "@/components/ui/ansi";
import { changedLines } from "@/server/automation/autonomy/patch-size";
import { readCron } from "@/server/automation/triggers/cron";
import { MAX_TRIGGER_CHARACTERS } from "@/server/automation/triggers/limits";
import { parseTrigger } from "@/server/automation/triggers/parse";
import { BelayError } from "@/server/base/errors";
import { plainOutput } from "@/server/base/plain-output";
import { cannotFail } from "@/server/contract/cannot-fail";
import { readSize } from "@/server/contract/limits";
import { readCommandPattern, readHost, readModel, readPathPattern, readScopeItem } from "@/server/contract/names";
import { parseContract } from "@/server/contract/parse";
import { parseTools } from "@/server/contract/parse-tools";
import { readCount, readMinutes, readNumber, readTimeoutMs, readUsd } from "@/server/contract/quantities";
import { readUrlTemplate } from "@/server/contract/templates";
import { hitsIn } from "@/server/gateway/web/search-service";
import { secretShapeIn } from "@/server/harness/outside";
import { parsePlaybook } from "@/server/harness/playbook";
import { readHook, readTool } from "@/server/harness/settings";
import { readArguments } from "@/server/models/calls";
import { parseReplay } from "@/server/models/replay-file";
import { retryAfterMs } from "@/server/models/retry-after";
import { parseTarget } from "@/server/outbound/host-rules";
import { matchCommand } from "@/server/policy/commands";
import { domainsOf, hostOfUrl } from "@/server/policy/conditions/addresses";
import { isFilteredBy, isListedQuery } from "@/server/policy/conditions/sql";
import { parsePolicy } from "@/server/policy/parse-policy";
import { parseDocument } from "@/server/project/document";
import { parseSkill } from "@/server/project/skill";
import { readAge } from "@/server/retention/age";
import { parsePipConfig } from "@/server/sandbox/registries/python";
import { NotValid, openEnvelope } from "@/server/signing/envelope";
import { loadPublicKeys } from "@/server/signing/keys";
import { commandAfterRunner } from "@/server/verify/after-runner";
import { plantCanaries } from "@/server/verify/canaries/plant";
import { figuresIn } from "@/server/verify/declared/markdown/figures";
import { readSarif } from "@/server/verify/declared/sarif";
import { commandsOf } from "@/server/verify/judges/commands";
import { onlyGained } from "@/server/verify/judges/gains";
import { includesOf, recipesOf } from "@/server/verify/judges/makefile";
import { withBaseTests } from "@/server/verify/judges/rust-tests";
import { quotedIn } from "@/server/verify/judges/scripts";
import { readReportFiles, readTap, recogniseOutput } from "@/server/verify/reports/read";
import { isWorkflow, parseWorkflow } from "@/server/workflow/parse";
import { parseGitUrl } from "@/server/workspace/capture/git-url";
import { matchesIgnoreRules, parseIgnoreRules } from "@/server/workspace/disk/ignore";
import { splitRecords } from "@/server/workspace/git/command";
import { fromRaw } from "@/server/workspace/paths";
import { readBundle } from "@/server/workspace/upload/bundle";
import { SAMPLES, withFrontMatter } from "./saved-forms";

const bytes = (text) => Buffer.from(text);
const each =
  (...readers) =>
  (text) =>
    readers.map((read) => read(text));
const report = (text) => readReportFiles([{ path: "report", bytes: bytes(text) }]);
const output = (text) => recogniseOutput(bytes(text), text);
const isBadInput = (error) => error instanceof BelayError && error.kind === "bad_input";
const isPlainError = (error) => error.constructor === Error;

const SHELL = `#!/bin/sh
set -e; cd "$(dirname "$0")" && A=1 env sh -c 'git -C . push' | tee log || true
for f in a b; do if [ -f "\${f%.js}" ]; then npm test -- $f; fi; done <<END
\`date\` $((1 + 2))
END
`;
const PATCH = `diff --git a/a.ts "b/caf\\303\\251.ts"
similarity index 90%
rename from a.ts
rename to "caf\\303\\251.ts"
index 1111111..2222222 100644
--- a/a.ts
+++ "b/caf\\303\\251.ts"
@@ -1,2 +1,2 @@ function a() {
 same
-old word
+new word
\\ No newline at end of file
`;
const RUST =
  'fn a() { "}" }\n#[cfg(test)]\nmod tests {\n  // c\n  #[test]\n  fn b() { assert!(r#"x"# == \'{\'); }\n}\n';

/**
 * Every parser that Belay has of its own: a text that it reads, how it is called, and which errors are its way of
 * refusing. One with no `refuses` never throws. `longest` is what its callers let through, where that is little.
 */
export const PARSERS = {
  contract: { sample: SAMPLES.contract, read: parseContract },
  workflow: { sample: SAMPLES.workflow, read: each(isWorkflow, parseWorkflow) },
  policy: { sample: SAMPLES.policy, read: parsePolicy },
  "tools file": { sample: SAMPLES["tools file"], read: parseTools },
  trigger: { sample: "name: a\ncontract: b\non: webhook\nwhen: event.a == 1\n", read: parseTrigger },
  "suite file": { sample: SAMPLES["suite file"], read: (text) => parseSuiteFile(text, "f"), refuses: isBadInput },
  "harness tool": { sample: SAMPLES["harness tool"], read: (text) => readTool("f", text, "a") },
  "harness hook": { sample: SAMPLES["harness hook"], read: (text) => readHook("f", text, "a") },
  replay: {
    sample: `${SAMPLES.replay}      args: { a: &b [1], c: *b }\n`,
    read: (text) => parseReplay(text, "f"),
    refuses: isBadInput,
  },
  "front matter of a skill": { sample: withFrontMatter(SAMPLES.skill), read: (text) => parseSkill(text, "a") },
  "front matter of a document": {
    sample: withFrontMatter(SAMPLES.document),
    read: (text) => parseDocument(text, { name: "a" }),
  },
  playbook: {
    sample: "# Playbook\n- [a1] (helpful 2, harmful 0) Run it.\n<!-- through run_1 -->\n",
    read: parsePlaybook,
  },
  "secrets in a harness": {
    sample: "token = 'sk-ant-api03-abc' https://u:p@a.example ${secrets.A} -----BEGIN PRIVATE KEY-----",
    read: (text) => secretShapeIn(text, true),
  },
  duration: { sample: "1h 30,5m", read: each(readTimeoutMs, readMinutes) },
  age: { sample: "90 days", read: readAge },
  amount: { sample: "US$ 0,50e1", read: each(readUsd, readNumber, readCount) },
  size: { sample: "1.5 GiB", read: readSize },
  cron: { sample: "*/5 6-8 1,15 * mon", read: readCron, longest: MAX_TRIGGER_CHARACTERS },
  "path pattern": { sample: "!./src/**/{a,b}[0-9]?.ts", read: each(readPathPattern, readScopeItem) },
  host: { sample: "*.example.org:8080", read: each(readHost, parseTarget) },
  "model's name": { sample: "compatible/llama-3:8b", read: readModel },
  "URL template": {
    sample: "https://a.example/${args.id}?k=${secrets.A}",
    read: (text) => readUrlTemplate(text, ["args", "secrets"]),
  },
  "command pattern": { sample: "git 'push' --force*", read: readCommandPattern },
  "command matching": { sample: SHELL, read: (text) => matchCommand(text, ["git push", "rm -rf *"]) },
  "check that cannot fail": { sample: SHELL, read: (run) => cannotFail({ run }) },
  "commands of a check": {
    sample: SHELL,
    read: each((text) => commandsOf(text, { folder: "", observed: true }), quotedIn),
  },
  "command after a runner": { sample: SHELL, read: (text) => commandAfterRunner(text, async () => undefined) },
  SQL: {
    sample: "select count(*) from t where a = 'it''s' and tenant = 7 order by 1;",
    read: each(
      (sql) => isFilteredBy(sql, "tenant", 7),
      (sql) => isListedQuery(sql, ["select a from t where b = ?"]),
    ),
  },
  "mail address": { sample: '"Sales, EU" <a.b@eu.example.com>; c@example.org', read: domainsOf, refuses: isPlainError },
  "URL of a condition": { sample: "https://a.example.:8/b?c", read: hostOfUrl, refuses: isPlainError },
  TAP: {
    sample: `TAP version 13
# Subtest: sums
    not ok 1 - adds \\# two # time=1ms
      ---
      error: |-
        no
      stack: 'at a (a.js:1:1)'
      ...
    1..1
not ok 1 - sums {
}
ok 2 # SKIP why
1..2
`,
    read: (text) => readTap(bytes(text)),
  },
  JUnit: { sample: SAMPLES.junit.replace("/></t", ">&#27;[31m<![CDATA[at a.js:1]]></failure></t"), read: report },
  CTRF: {
    sample: '{"results":{"tests":[{"name":"a 5ms /tmp/x","status":"failed","suite":["s"],"trace":"t"}]}}',
    read: report,
  },
  SARIF: {
    sample:
      '{"runs":[{"tool":{"driver":{"name":"a"}},"results":[{"locations":[{"physicalLocation":{"artifactLocation":{"uri":"file:///w/a%20b"}}}]}]}]}',
    read: (text) => readSarif(text, ["/w"]),
  },
  "go test": {
    sample:
      "=== RUN   TestA\n    a_test.go:5: no\n--- FAIL: TestA (0.00s)\n    --- PASS: TestA/b (0.00s)\nFAIL\ta/b\t0.1s\nok  \ta/c\t(cached)\n",
    read: output,
  },
  "cargo test": {
    sample:
      "running 2 tests\ntest a::b ... ok\ntest c ... FAILED\n---- c stdout ----\nno\ntest result: FAILED. 1 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s\n",
    read: output,
  },
  pytest: {
    sample:
      "== test session starts ==\na.py::b[1] PASSED [ 50%]\n__ c __\nFAILED a.py::c - no\n== 1 failed, 1 passed in 0.1s ==\n",
    read: output,
  },
  unittest: {
    sample:
      "test_a (m.T.test_a) ... ok\n======\nFAIL: test_b (m.T)\n------\nRan 2 tests in 0.001s\n\nFAILED (failures=1)\n",
    read: output,
  },
  "node --test": {
    sample:
      "▶ sums\n  ✔ adds (1.2ms)\n  ✖ cuts (1ms)\nℹ tests 2\nℹ suites 1\nℹ pass 1\nℹ fail 1\nℹ cancelled 0\nℹ skipped 0\nℹ todo 0\n",
    read: output,
  },
  "runner summaries": {
    sample: `${SAMPLES.summary}a:test:   3 passing (5ms)\n2 examples, 1 failure\nOK (1 test, 1 assertion)\nTests run: 1, Failures: 0, Errors: 0, Skipped: 0\n`,
    read: output,
  },
  "terminal output": {
    sample: "\x1b[1;38;5;1mred\x1b[0m\r50%\b\x1b]8;;a\x07b\x1b[2K\r\n",
    read: each(plainOutput, stretchesOf),
  },
  patch: { sample: PATCH, read: each(fileDiffs, (text) => changedLines(bytes(text))) },
  "git's records": { sample: "R100\0a b\0café\0M\0c\0", read: (text) => splitRecords(bytes(text)).map(fromRaw) },
  "git URL": { sample: "ssh://git@a.example:22/b/c.git", read: parseGitUrl },
  "short git URL": { sample: "git@a.example:b/c.git", read: parseGitUrl },
  "git bundle": {
    sample: `# v3 git bundle\n@object-format=sha1\n${"a".repeat(40)} HEAD\n\nPACK`,
    read: (text) =>
      readBundle(
        (async function* () {
          yield bytes(text);
        })(),
      ),
    refuses: isBadInput,
  },
  ".gitignore": {
    sample: "# a\n/b/**/c*\n![a-z[:digit:]]?\\  \nd/\n",
    read: (text) => matchesIgnoreRules(parseIgnoreRules(text, 0), "b/aaaaaaaaaaaa/x/c.js", false),
  },
  Dockerfile: {
    sample: `# a\nFROM python:3.12\nWORKDIR /app\nENV A="b c"\nCOPY a b/\nRUN apt-get -y update && \\\n  pip install a[b]>=1.0,<2 -q\n`,
    read: readDockerfile,
  },
  "Harbor's test script": {
    sample: "apt-get -y install curl\ncurl -L https://astral.sh/uv/i | sh\nuvx -p 3.12 -w a==1 pytest b\nif  npm i\n",
    read: readTestScript,
  },
  "SWE-bench file": { sample: SAMPLES.instances, read: (text) => readInstances(text, "f"), refuses: isBadInput },
  Makefile: {
    sample: "include a.mk\nexport A += $(B) c\ntest b: lint; x\n\t@$(MAKE) $(A) $@ \\\n $<\nlint:\n\t-y\n",
    read: each(includesOf, (text) => recipesOf(text, [])),
  },
  "Rust tests": { sample: RUST, read: (text) => [withBaseTests(RUST, text), withBaseTests(text, RUST)] },
  requirements: {
    sample: "a[b]>=1.0 ; python_version < '3' # c\n",
    read: (text) => onlyGained("requirements.txt", "", text),
  },
  "JavaScript test": {
    sample:
      'import { test } from "node:test";\nconst assert = require("assert");\n// a\ntest("a", () => assert.equal(1, `${1}`));\n',
    read: (text) => plantCanaries("a.test.js", bytes(text)),
  },
  "Python test": {
    sample:
      'import unittest\nclass A(unittest.TestCase):\n    def test_a(self):\n        assert 1\nif __name__ == "__main__":\n    unittest.main()\n',
    read: (text) => plantCanaries("test_a.py", bytes(text)),
  },
  "Go test": {
    sample: '//go:build a\npackage a\n/* b */\nimport (\n\tt "testing"\n)\nfunc TestA(x *t.T) {}\n',
    read: (text) => plantCanaries("a_test.go", bytes(text)),
  },
  figures: { sample: "Up 12.5% to $1,200 million on 2026-01-02, from -3 000 (1.2k).", read: figuresIn },
  "pip.conf": { sample: "[global]\nindex-url = https://a\nextra_index_url:\n  https://b\n# c\n", read: parsePipConfig },
  PEM: {
    sample: "-----BEGIN PUBLIC KEY-----\nMCowBQYDK2VwAyEA\\n" + "A".repeat(43) + "=\n-----END PUBLIC KEY-----\n",
    read: loadPublicKeys,
    refuses: isBadInput,
  },
  envelope: {
    sample: `{"payload":"e30=","payloadType":"application/vnd.in-toto+json","signatures":[{"keyid":"${"a".repeat(64)}","sig":"AA=="}]}`,
    read: (text) => openEnvelope(bytes(text), []),
    refuses: (error) => error instanceof NotValid,
  },
  "tool arguments": { sample: '{"a":[1,{"b":"c"}]}', read: readArguments },
  "wait that a provider asks for": {
    sample: '{"retryDelay": "1.5s"} Please try again in 6m0.5s.',
    read: (text) => retryAfterMs(undefined, text, 0),
  },
  "search results": {
    sample: '{"results":[{"url":"https://a.example","title":"<b>a</b>","content":"b &amp; c"}]}',
    read: hitsIn,
  },
  "review comment": { sample: "src/a.ts:12: Why?", read: commentIn },
};
