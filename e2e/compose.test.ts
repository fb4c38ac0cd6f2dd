import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { withUnmigrated } from "@/server/database/connect";
import { readSettings } from "@/server/machine/settings";
import { FULL } from "@/server/machine/testing/full";
import { connectRedis } from "@/server/queue/run-queue";
import { serve } from "@/server/sandbox/testing/fixtures";
import { compose, composeProject, dockerfile } from "./support/compose";
import { CALCULATOR, calculatorContract, call, finish, fix } from "./support/scripts";
import { newSite, ROOT } from "./support/site";

const services = Object.entries(compose.services);
const passwordsOf = ({ volume }) =>
  ["postgres-password", "redis-password"].map((name) => readFileSync(join(volume(name), "password"), "utf8"));

it("runs nothing as root or with a capability, publishes one port, and lifts defaults for the worker alone", () => {
  expect(/^USER (.*)/m.exec(dockerfile)[1]).toBe("1000:1000");
  for (const [name, { build, user, cap_drop, cap_add, privileged, security_opt: options }] of services) {
    expect({ name, user, cap_drop, cap_add, privileged }).toEqual({
      name,
      user: build ? undefined : name,
      cap_drop: ["ALL"],
    });
    expect(options[0]).toBe("no-new-privileges:true");
    expect(options).toHaveLength(name === "worker" ? 4 : 1);
  }
  expect(services.flatMap(([, { ports = [] }]) => ports)).toEqual(["127.0.0.1:4400:4400"]);
});

it("gives the worker only listed system calls: what bubblewrap needs, and none that reaches far into the kernel", () => {
  const file = join(ROOT, compose.services.worker.security_opt[1].replace("seccomp=", ""));
  const { defaultAction, syscalls } = JSON.parse(readFileSync(file, "utf8"));
  const allowed = syscalls.flatMap(({ action, args, names }) => (action === "SCMP_ACT_ALLOW" && !args ? names : []));
  const ofBubblewrap = ["clone", "mount", "pivot_root", "sethostname", "umount2", "unshare"];
  const risky = /^(bpf|keyctl|add_key|io_uring_\w+|userfaultfd|perf_event_open|setns|fsopen|socket|\w+_module)$/;
  expect(defaultAction).toBe("SCMP_ACT_ERRNO");
  expect(allowed).toEqual(expect.arrayContaining(ofBubblewrap));
  expect(allowed.filter((name) => risky.test(name))).toEqual([]);
});

it("makes each password once, and keeps that of a database which has one", async () => {
  const dotEnv = {};
  const project = await composeProject(dotEnv);
  onTestFinished(() => project.remove());
  await project.up(["passwords"]);
  const [postgres, redis] = passwordsOf(project);
  expect([postgres.length, redis.length, postgres === redis]).toEqual([36, 36, false]);
  dotEnv.POSTGRES_PASSWORD = "-n a$b'c";
  await project.up(["passwords"]);
  expect(passwordsOf(project)).toEqual([dotEnv.POSTGRES_PASSWORD, redis]);
});

it("finds the volumes of a 0.1.0 deployment, and invents no password for its database", async () => {
  const { web, worker, postgres } = compose.services;
  expect([compose.name, postgres.image, postgres.environment.POSTGRES_USER]).toEqual(["belay", "postgres:17", "belay"]);
  expect(postgres.volumes).toContain("postgres:/var/lib/postgresql/data");
  for (const { volumes } of [web, worker]) expect(volumes).toContain("home:/var/lib/belay");

  const project = await composeProject();
  onTestFinished(() => project.remove());
  writeFileSync(join(project.volume("home"), "used"), "");
  await expect(project.up(["passwords"])).rejects.toThrow("Set POSTGRES_PASSWORD");
  expect(existsSync(join(project.volume("postgres-password"), "password"))).toBe(false);
});

it.runIf(FULL)(
  "takes a contract to a signed receipt, and keeps it across a restart and an upgrade",
  { timeout: 400_000 },
  async () => {
    const site = newSite();
    onTestFinished(() => site.remove());
    const received = [];
    const { port } = await serve(
      (request, response) => (received.push(request.headers.authorization), response.end("{}")),
    );
    const host = `127.0.0.1:${port}`;
    const dotEnv = { BELAY_WORKERS: "2", BELAY_ROOTS: site.folder, BELAY_ALLOW_HOSTS: host };
    const project = await composeProject(dotEnv);
    onTestFinished(() => project.remove());
    await project.up();
    expect(project.containers("web")[0].log).toContain(`http://localhost:${project.ports[4400]}/welcome?token=`);

    // Neither server answers without its password.
    const { DATABASE_URL, REDIS_URL } = project.containers("web")[0].options.env;
    await expect(withUnmigrated(readSettings({ DATABASE_URL }), async () => {})).rejects.toThrow(/password/i);
    await expect(connectRedis(REDIS_URL)).rejects.toThrow("NOAUTH");

    // The web process encrypts the secret, and a worker has to decrypt it.
    await project.exec("web", ["belay", "secret", "set", "CRM", "--host", host], "a-long-private-token");
    const token = (await project.exec("web", ["belay", "token", "create", "test"])).trim();
    const remote = { BELAY_URL: `http://127.0.0.1:${project.ports[4400]}`, BELAY_TOKEN: token };
    const http = { method: "GET", url: `http://${host}/`, headers: { Authorization: "Bearer ${secrets.CRM}" } };
    const contract = calculatorContract(site.repository(CALCULATOR), {
      agent: { model: site.replay([call("look_up", {}), fix, finish]) },
      tools: [{ name: "look_up", description: "Reads a record.", risk: "read", http }],
    });
    const run = await site.start(["run", site.contract(stringify(contract)), "--json"], remote).ended;
    expect(run.code, run.stdout + run.stderr).toBe(0);
    expect(run.json.receipt).toMatchObject({ verdict: "verified", sandbox: { driver: "bubblewrap", isolated: true } });
    expect(received).toEqual(["Bearer a-long-private-token"]);
    const envelope = await site.start(["receipt", run.json.runId, "--dsse"], remote).ended;
    writeFileSync(join(site.folder, "receipt.json"), envelope.stdout);

    const workers = project.containers("worker");
    expect(await Promise.all(workers.map(({ isHealthy }) => isHealthy()))).toEqual([true, true]);
    await project.stop("redis");
    await expect.poll(workers[0].isHealthy, { timeout: 60_000, interval: 1000 }).toBe(false);
    expect(await project.stop("worker")).toEqual([0, 0]);

    await project.down();
    await project.up(["web"]);
    writeFileSync(join(site.folder, "key.pem"), (await site.start(["key"], remote).ended).stdout);
    expect((await site.belay("verify", "receipt.json", "--key", "key.pem")).code).toBe(0);

    // As 0.1.0 left a deployment: a database whose password only the operator has.
    await project.down();
    const [password] = passwordsOf(project);
    for (const name of ["postgres-password", "redis-password"]) rmSync(join(project.volume(name), "password"));
    await expect(project.up(["web"])).rejects.toThrow("Set POSTGRES_PASSWORD");
    dotEnv.POSTGRES_PASSWORD = password;
    await project.up(["web"]);
    expect((await site.start(["receipt", run.json.runId, "--dsse"], remote).ended).stdout).toBe(envelope.stdout);
  },
);
