FROM node:24-bookworm-slim AS build

WORKDIR /opt/belay
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit
COPY . .
# With no lockfile the folder is an installed package, which never tries to build itself.
RUN npm run build \
  && npm prune --omit=dev --ignore-scripts --no-audit \
  && rm -rf package-lock.json .next/cache

FROM node:24-bookworm-slim

# Agents' commands use the tools in this image. Add your projects' toolchains in an image built from it.
# Debian withdraws a package's version with each security update, so none is pinned.
# hadolint ignore=DL3008
RUN apt-get update \
  && apt-get install --yes --no-install-recommends bubblewrap ca-certificates git \
  && rm -rf /var/lib/apt/lists/*

COPY --from=build /opt/belay /opt/belay
# A new volume takes its owner from the folder that it is mounted on.
RUN install -d -o node -g node -m 0700 /var/lib/belay /opt/belay/.next/cache \
  && install -d -o node -g node -m 0755 /var/lib/passwords/postgres /var/lib/passwords/redis \
  && ln -s /opt/belay/bin/belay /usr/local/bin/belay

ENV NODE_ENV=production BELAY_HOME=/var/lib/belay
WORKDIR /home/node
# The user "node", by number, so that an orchestrator can tell that it is not root.
USER 1000:1000
EXPOSE 4400
ENTRYPOINT ["belay"]
CMD ["up", "--host", "0.0.0.0"]
