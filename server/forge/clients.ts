import type { ForgeKind } from "@/server/project/forges";
import type { Access } from "./api";
import type { Forge } from "./forge";
import { giteaClient } from "./gitea/client";
import { githubClient } from "./github/client";
import { gitlabClient } from "./gitlab/client";

export const CLIENTS: Record<ForgeKind, (access: Access) => Forge> = {
  gitea: giteaClient,
  github: githubClient,
  gitlab: gitlabClient,
};
