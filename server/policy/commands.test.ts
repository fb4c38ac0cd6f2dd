import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { matchCommand } from "./commands";

const underGitPush = (script: string) => matchCommand(script, ["git push"]);

describe("with git push gated", () => {
  test.each([
    "git push origin main",
    "true && git push",
    "echo $(git push)",
    'echo "`git push`"',
    "git -C . push",
    'git -C "$DIR" -c a=b --no-pager push',
    "/usr/bin/git  push",
    '"$HOME/bin/git" push',
    "A=1 git push",
    "A=$(git push)",
    "env git push",
    "env -i -u A B=1 git push",
    "env -S 'git push'",
    "sh -c 'git push'",
    "bash -lc 'git push'",
    "bash -eo pipefail -c 'git push'",
    "echo a\ngit push",
    "echo a | git push",
    "g\\it 'pu'sh",
    "git \\\n push",
    "$'git' push",
    "sudo -nu root git push",
    "xargs -n 1 git push",
    "xargs -I{} git push {}",
    "nohup git push &",
    "time git push",
    "timeout -s KILL 5 git push",
    "command git push",
    "exec git push",
    "eval git push",
    "find . -exec true \\; -exec git push \\;",
    "npx -y git@2 push",
    "npm exec -- git push",
    "flock lock -c 'git push'",
    "trap 'git push' EXIT",
    "echo 'git push' | sh",
    "printf 'git push\\n' | sudo bash -s",
    "bash <<EOF\ngit push\nEOF",
    "cat <<'EOF' | sh\ngit push\nEOF",
    "cat <<EOF\n$(git push)\nEOF",
    "sh <<< 'git push'",
    "f() { git push; }; f",
    "(git push)",
    "cat <(git push)",
    "echo ${A:-$(git push)}",
    "if true; then for a in b; do git push; done; fi",
    "$UNKNOWN; git push",
  ])("%j asks", (script) => {
    expect(underGitPush(script)).toMatchObject({ matched: true, pattern: "git push" });
  });

  test.each(
    [
      "echo 'open",
      "if true; then",
      "echo $(if)",
      "$TOOL push",
      "$(which git) push",
      "git $ACTION",
      'git "p$REST"',
      "git pu{sh,ll}",
      "gi? push",
      "git -C $DIR status",
      "git -c alias.p=push p",
      'g() { git "$@"; }; g push',
      "alias g=git",
      "echo push | xargs git",
      "echo push | xargs -I% git %",
      'sh -c "$SCRIPT"',
      'eval "$SCRIPT"',
      "sudo $COMMAND",
      "cat job.sh | sh",
      "source <(cat job.sh)",
      "bash <<EOF\n$SCRIPT\nEOF",
      `${"env ".repeat(50)}true`,
      `${"$(".repeat(5000)}true${")".repeat(5000)}`,
      "true;".repeat(10_001),
      `echo ${"a".repeat(262_144)}`,
    ].map((script) => [script.slice(0, 40), script]),
  )("%j asks, because it might match", (_, script) => {
    expect(underGitPush(script)).toMatchObject({ matched: true, pattern: null });
  });

  test.each([
    "",
    "npm test",
    'echo "git push"',
    "echo git push",
    "echo $HOME",
    "# git push",
    "git commit -m push",
    'git commit -m "$(cat message)"',
    "git log --grep push",
    "git --no-pager log push",
    "git stash push",
    "git -C push status",
    'git -C "$DIR" status',
    "git add $FILES *.ts",
    "git ls-files | xargs -0 grep -n push",
    "git diff --name-only | xargs git add",
    "command -v git push",
    "cat > notes <<EOF\ngit push\nEOF",
    "[ -f a ] && [[ $A == b ]] && export A=$B",
    'for f in *.js; do node "$f"; done',
    "find . -name '*.ts' -exec grep -l push {} +",
    'env PATH="$PATH:bin" timeout 60 npx vitest run',
    "bash scripts/test.sh && . .venv/bin/activate",
    'source "$HOME/.cargo/env"',
    "bash --version",
    "node -e 'list.push(1)'",
  ])("%j runs", (script) => {
    expect(underGitPush(script)).toEqual({ matched: false });
  });
});

test.each([
  ["rm -rf", ["rm -fr a", "rm -r -f a", "rm a -rfv"], ["rm -f a", "rm *.log", 'rm "./$A"', "find . -exec rm {} +"]],
  ["rm data", ["rm -r a ./data/"], ["rm a"]],
  ["git push --force", ["git push origin --force"], ["git push"]],
  ["npm publish", ["npm --tag next publish", "npm -s publish"], ["npm run publish", "npm view publish"]],
  ["npm run deploy*", ["npm run deploy:prod"], ["npm run test"]],
  ["./deploy.sh", ["bash deploy.sh", "scripts/deploy.sh now"], ["cat deploy.sh"]],
  ["terraform *", ["terraform", "terraform apply"], ["echo terraform"]],
  ["sudo", ["sudo -u a ls"], ["ls"]],
])("the rule %j holds %j and not %j", (pattern, held, free) => {
  for (const script of held) expect(matchCommand(script, [pattern]), script).toMatchObject({ pattern });
  for (const script of free) expect(matchCommand(script, [pattern]), script).toEqual({ matched: false });
});

test("with no patterns nothing matches", () => {
  expect(matchCommand("$A 'open", [])).toEqual({ matched: false });
});

test("a rule that cannot be read never allows", () => {
  expect(matchCommand("ls", ["curl | sh"])).toMatchObject({ matched: true, pattern: null });
});

test("wrapping a command, however often, does not change whether it asks", () => {
  const quoted = (script: string) => `'${script.replaceAll("'", "'\\''")}'`;
  const wrap = fc.constantFrom<(script: string) => string>(
    (script) => `true && ${script}`,
    (script) => `( ${script} )`,
    (script) => `echo "$( ${script} )"`,
    (script) => `f() { ${script}; }; f`,
    (script) => `if ${script}; then :; fi`,
    (script) => `eval ${quoted(script)}`,
    (script) => `sudo -u a timeout 5 sh -c ${quoted(script)}`,
    (script) => `bash <<< ${quoted(script)}`,
  );
  fc.assert(
    fc.property(fc.array(wrap, { maxLength: 5 }), (wraps) => {
      const wrapped = (script: string) => wraps.reduce((inner, each) => each(inner), script);
      expect(underGitPush(wrapped("git push"))).toMatchObject({ pattern: "git push" });
      expect(underGitPush(wrapped("git commit -m 'git push'"))).toEqual({ matched: false });
    }),
    { seed: 20, numRuns: 300 },
  );
});

test("whatever follows a gated first line, the script asks", () => {
  const token = fc.constantFrom(
    ..."\n ;|&()<>{}[]$`'\"\\#=*",
    "sh",
    " -c ",
    "eval ",
    "xargs ",
    "find ",
    "<<",
    "if ",
    "git ",
    "$(",
  );
  fc.assert(
    fc.property(fc.string({ unit: token, maxLength: 20 }), (rest) => {
      expect(underGitPush(`git push\n${rest}`).matched).toBe(true);
    }),
    { seed: 20, numRuns: 2000 },
  );
});
