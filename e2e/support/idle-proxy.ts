import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { until } from "./site";

/** A TCP proxy in front of a test's own server. It cuts a connection that is silent for `idleMs`, or all on request. */
export async function startProxy(upstream, idleMs = 0) {
  const { hostname, port } = new URL(upstream);
  const open = new Set();
  const server = createServer((client) => {
    const origin = connect(Number(port), hostname);
    open.add(client);
    client.setTimeout(idleMs, () => client.destroy());
    client.pipe(origin).pipe(client);
    client.on("error", () => {}).on("close", () => open.delete(client) && origin.destroy());
    origin.on("error", () => client.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const cutAll = () => open.forEach((client) => client.destroy());
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    cutAll,
    close() {
      server.close();
      cutAll();
    },
  };
}

/** nginx as it comes, with its buffering on, and with `idleMs` as its timeout on both sides. */
export async function startNginx(program, folder, upstream, idleMs) {
  const spare = await startProxy(upstream);
  spare.close();
  const { url } = spare;
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  mkdirSync(folder);
  writeFileSync(
    join(folder, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; events {}
     http {
       access_log off; ${temporary.join(" ")}
       client_header_timeout ${idleMs}ms;
       server { listen ${new URL(url).host}; location / { proxy_pass ${upstream}; proxy_read_timeout ${idleMs}ms; } }
     }`,
  );
  const nginx = spawn(program, ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], { stdio: "inherit" });
  await until(() => fetch(`${url}/api/health`).catch(() => undefined), "nginx to listen");
  return { url, close: () => nginx.kill() };
}
