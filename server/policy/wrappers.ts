import { ANY_WORDS, isKnown, type ShellWord, startOf } from "./shell-words";

/** What a program goes on to run: another command, a script given as text, or the script on its standard input. */
export type Inner = { command: ShellWord[] } | { script: ShellWord } | { stdin: true };

interface Wrapper {
  /** Options that take a value. */
  valued?: string;
  /** Options whose value is a script. */
  scripts?: string;
  /** Operands before the command, such as the duration of `timeout`. */
  operands?: number;
}

const PACKAGE_RUNNER: Wrapper = { valued: "-p --package -w --workspace --from --with", scripts: "-c --call" };

const WRAPPERS: ReadonlyMap<string, Wrapper> = new Map<string, Wrapper>([
  ...["builtin", "busybox", "command", "nohup", "setsid", "bundle exec", "poetry run"].map(
    (name): [string, Wrapper] => [name, {}],
  ),
  ...["npx", "bunx", "uvx", "npm exec", "npm x", "pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx", "pipx run"].map(
    (name): [string, Wrapper] => [name, PACKAGE_RUNNER],
  ),
  ["uv run", { valued: "-p --python --with --project --directory --group --extra --env-file --package" }],
  ["sudo", { valued: "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir --chroot" }],
  ["doas", { valued: "-u -C" }],
  ["env", { valued: "-u -C -a --unset --chdir --argv0", scripts: "-S --split-string" }],
  ["exec", { valued: "-a" }],
  ["time", { valued: "-f -o --format --output" }],
  ["timeout", { valued: "-k -s --kill-after --signal", operands: 1 }],
  ["nice", { valued: "-n --adjustment" }],
  ["ionice", { valued: "-c -n --class --classdata" }],
  ["stdbuf", { valued: "-i -o -e --input --output --error" }],
  ["flock", { valued: "-w -E --timeout --conflict-exit-code", scripts: "-c --command", operands: 1 }],
  ["su", { valued: "-s -g --shell --group", scripts: "-c --command", operands: 1 }],
  ["watch", { valued: "-n --interval" }],
  ["xargs", { valued: "-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars" }],
]);

const SHELLS = new Set(["sh", "bash", "dash", "ash", "ksh", "zsh"]);
const STANDARD_INPUT = /^(-|\/dev\/stdin|\/dev\/fd\/0|\/proc\/self\/fd\/0)$/;

export function innerCommands(program: string, args: ShellWord[]): Inner[] {
  if (SHELLS.has(program)) return ofShell(args);
  if (program === "source" || program === ".") return ofScriptFile(args);
  if (program === "eval") return [{ script: joined(args[0] === "--" ? args.slice(1) : args) }];
  if (program === "trap")
    return args
      .filter((arg) => arg !== "--")
      .slice(0, 1)
      .map((script) => ({ script }));
  if (program === "alias")
    return args.map((arg) => ({ script: isKnown(arg) ? `${arg.replace(/^[^=]*=?/, "")} "$@"` : arg }));
  if (program === "find") return ofFind(args);
  if (program === "command" && isKnown(args[0]) && /^-p?[vV]/.test(args[0])) return [];

  const withSubcommand = isKnown(args[0]) && WRAPPERS.get(`${program} ${args[0]}`);
  const wrapper = withSubcommand || WRAPPERS.get(program);
  if (!wrapper) return [];
  const { command, script, values } = unwrap(wrapper, withSubcommand ? args.slice(1) : args);
  if (script !== undefined) return [{ script: joined([script, ...command]) }];
  const [name, ...rest] = command;
  if (name === undefined) return program === "su" || program === "sudo" ? [{ stdin: true }] : [];
  if (program === "watch") return [{ script: joined(command) }];
  if (program === "xargs") return [{ command: withInput(command, values.get("-I"), args) }];
  const withoutVersion = wrapper === PACKAGE_RUNNER && isKnown(name) ? withoutVersionOf(name) : name;
  return [{ command: [withoutVersion, ...rest] }];
}

function unwrap(
  wrapper: Wrapper,
  args: ShellWord[],
): { command: ShellWord[]; script?: ShellWord; values: Map<string, ShellWord> } {
  const scripts = wrapper.scripts?.split(" ") ?? [];
  const valued = [...(wrapper.valued?.split(" ") ?? []), ...scripts];
  const values = new Map<string, ShellWord>();
  let operands = wrapper.operands ?? 0;
  let index = 0;
  for (let arg = args[0]; arg !== undefined; arg = args[++index]) {
    if (!isKnown(arg) && arg.many) break;
    const start = startOf(arg);
    if (start.startsWith("-")) {
      const found = valuedOption(start, valued);
      if (!found) continue;
      const value = !isKnown(arg) ? { ...ANY_WORDS, many: false } : found.attached || (args[++index] ?? "");
      if (!isKnown(value) && value.many) return { command: [ANY_WORDS], values };
      values.set(found.option, value);
    } else if (!/^\w+=/.test(start) && operands-- <= 0) break;
  }
  const script = scripts.map((option) => values.get(option)).find((value) => value !== undefined);
  return { command: args.slice(index), script, values };
}

/** The option in `--user=root`, `-uroot` or `-nu` that takes a value, and as much of the value as the word holds. */
function valuedOption(word: string, valued: string[]): { option: string; attached: string } | undefined {
  if (word.startsWith("--")) {
    const [option = "", ...value] = word.split("=");
    return valued.includes(option) ? { option, attached: value.join("=") } : undefined;
  }
  const at = word.split("").findIndex((letter) => valued.includes(`-${letter}`));
  return at === -1 ? undefined : { option: `-${word[at]}`, attached: word.slice(at + 1) };
}

function ofShell(args: ShellWord[]): Inner[] {
  let letters = "";
  let index = 0;
  for (let arg = args[0]; isKnown(arg) && /^[-+]./.test(arg); arg = args[++index]) {
    if (arg === "--version" || arg === "--help") return [];
    if (!arg.startsWith("--")) letters += arg;
    if (/^([-+](?=.*[oO])[a-zA-Z]+|--rcfile|--init-file)$/.test(arg)) index++;
  }
  const operands = args.slice(index);
  if (letters.includes("c")) return [{ script: operands[0] ?? ANY_WORDS }];
  return letters.includes("s") ? [{ stdin: true }] : ofScriptFile(operands);
}

/** A script file is not read. It counts as a program, so that a rule can name it. */
function ofScriptFile(words: ShellWord[]): Inner[] {
  const [file = "-"] = words;
  if (isKnown(file) && STANDARD_INPUT.test(file)) return [{ stdin: true }];
  return startOf(file).startsWith("/dev/fd/") ? [{ script: ANY_WORDS }] : [{ command: words }];
}

function ofFind(args: ShellWord[]): Inner[] {
  const inner: Inner[] = [];
  let command: ShellWord[] | undefined;
  for (const arg of args) {
    if (!command) {
      if (isKnown(arg) && /^-(exec|ok)(dir)?$/.test(arg)) inner.push({ command: (command = []) });
    } else if (arg === ";" || (arg === "+" && !isKnown(command.at(-1)))) command = undefined;
    // What `find .` puts in place of `{}` starts with the dot, so it is neither an option nor a subcommand.
    else command.push(arg === "{}" && args[0] === "." ? { start: ".", end: "", many: true } : withGap(arg, "{}"));
  }
  return inner;
}

function withInput(command: ShellWord[], placeholder: ShellWord | undefined, args: ShellWord[]): ShellWord[] {
  const short = args.slice(0, -command.length).find((arg) => /^(-i|--replace)/.test(startOf(arg)));
  const token = placeholder ?? (isKnown(short) ? short.replace(/^(-i|--replace=?)/, "") || "{}" : short);
  if (token === undefined) return [...command, ANY_WORDS];
  return isKnown(token) ? command.map((word) => withGap(word, token)) : [ANY_WORDS];
}

function withGap(word: ShellWord, token: string): ShellWord {
  if (!isKnown(word) || !word.includes(token)) return word;
  const parts = word.split(token);
  return { start: parts[0] ?? "", end: parts.at(-1) ?? "", many: false };
}

function joined(words: ShellWord[]): ShellWord {
  return words.every(isKnown) ? words.join(" ") : ANY_WORDS;
}

/** `@scope/tool@1.2` gives `@scope/tool`. */
function withoutVersionOf(name: string): string {
  const at = name.indexOf("@", Math.max(1, name.lastIndexOf("/")));
  return at === -1 ? name : name.slice(0, at);
}
