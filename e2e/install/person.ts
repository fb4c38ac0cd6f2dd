import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { until } from "../support/site";

/** How this machine reaches its registry. Nothing else of the environment is passed on. */
const PASSED_ON = /^(https?_proxy|no_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_\w+|npm_config_(registry|cafile))$/i;

/** Someone with an empty home whose path has spaces. Without `account`, it is the user of this process. */
export function personIn(folder, name, account?) {
  const home = join(folder, `home of ${name}`);
  const passedOn = Object.entries(process.env).filter(([variable]) => PASSED_ON.test(variable));
  const path = [dirname(process.execPath), "/usr/local/bin", "/usr/bin", "/bin"].join(":");
  const env = { ...Object.fromEntries(passedOn), HOME: home, PATH: path };
  const own = (place) => account && execFileSync("chown", ["-R", `${account.uid}:${account.gid}`, place]);
  mkdirSync(home, { mode: 0o700 });
  own(home);

  function start([program, ...args], options = {}) {
    const child = spawn(program, args, { cwd: home, ...account, ...options, env: { ...env, ...options.env } });
    child.stdin.end();
    const output = { stdout: "", stderr: "" };
    for (const stream of ["stdout", "stderr"])
      child[stream].setEncoding("utf8").on("data", (text) => (output[stream] += text));
    const closed = once(child, "close");
    const failure = (what) => new Error(`${[program, ...args].join(" ")} ${what}:\n${output.stdout}${output.stderr}`);
    const succeeded = async () => {
      const [code] = await closed;
      if (code !== 0) throw failure(`exited with ${code}`);
      return output.stdout.trim();
    };
    const printed = (pattern) =>
      until(() => {
        const match = pattern.exec(output.stdout);
        if (!match && child.exitCode !== null) throw failure(`ended before it printed ${pattern}`);
        return match;
      }, `${program} to print ${pattern}`);
    return { output, succeeded, printed, stop: () => (child.kill(), closed) };
  }

  return { name, home, env, own, start, run: (command, options?) => start(command, options).succeeded() };
}

export function accountOf(name) {
  const idOf = (flag) => Number(execFileSync("id", [flag, name], { encoding: "utf8" }));
  return { uid: idOf("-u"), gid: idOf("-g") };
}
