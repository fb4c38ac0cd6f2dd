import { startPostgresServer, startRedisServer } from "@/server/database/testing/servers";
import { startLoopbackS3 } from "@/server/s3/testing/loopback";
import { mailReceiver, webhookReceiver } from "../../support/receivers";
import { MODEL } from "../stage";
import { closing, NEWEST_RUN, STRICT_CURL, withEnv } from "./props";

const mailSettings = async () => (await mailReceiver()).env;

export const OPERATING = {
  access: ({ prepare }) => prepare("belay project create api").then(() => {}),
  api: ({ folder }) => ({
    "objective: …": `{objective: Add., workspace: {source: ${folder}}, agent: {model: ${MODEL}}}`,
    RUN: NEWEST_RUN,
    '"runId": "…"': `"runId": "'${NEWEST_RUN}'"`,
    ...STRICT_CURL,
  }),
  install: () => ({
    "belay demo": `belay demo & until belay approvals --json | grep apr_; do kill -0 $! || break; done
      belay approve $(newest approvals); wait $!`,
  }),
  monitoring: async () => ({
    "http://collector:4318": (await webhookReceiver()).url,
    "belay worker": "until_ready belay worker",
  }),
  operations: async ({ site, server }) => {
    await server.stop();
    return {
      "/srv/repositories,/srv/contracts": site.folder,
      "postgresql://belay:PASSWORD@db.internal:5432/belay": (await closing(startPostgresServer())).url,
      "redis://cache.internal:6379": (await closing(startRedisServer())).url,
      after: "belay workers; belay doctor | grep -c 'from [A-Z]*_URL' | grep -x 2",
    };
  },
  storage: async ({ site }) => {
    const { env } = await closing(startLoopbackS3());
    return {
      "https://s3.eu-west-1.amazonaws.com": env.BELAY_S3_ENDPOINT,
      "belay-blobs": env.BELAY_S3_BUCKET,
      "…": env.BELAY_S3_ACCESS_KEY_ID,
      "/mnt/backups": site.folder,
      "/srv": site.folder,
    };
  },
  upgrades: async ({ site, server }) => {
    await server.stop();
    return { "/mnt/backups": site.folder };
  },
  webhooks: withEnv(mailSettings, async ({ files, prepare }) => {
    const { url } = await webhookReceiver();
    files({ "slack-url.txt": `${url}/slack\n` });
    await prepare("belay project create billing");
    return {
      "https://ci.example": url,
      "whk_…": `$(belay webhook list --json | jq -r '.[] | select(.kind == "webhook") | .id')`,
    };
  }),
};
