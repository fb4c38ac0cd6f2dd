FROM node:24-bookworm-slim

# Agents' commands use the tools in this image. Add your projects' toolchains in an image built from it.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends bubblewrap ca-certificates git \
  && rm -rf /var/lib/apt/lists/*

WORKDIR /opt/belay
COPY package.json package-lock.json .npmrc ./
RUN npm ci --no-audit && npm cache clean --force
COPY . .
RUN npm run build \
  && rm -rf .next/cache \
  && install -d -o node -g node -m 0700 /var/lib/belay .next/cache \
  && ln -s /opt/belay/bin/belay /usr/local/bin/belay

ENV NODE_ENV=production BELAY_HOME=/var/lib/belay
USER node
EXPOSE 4400
ENTRYPOINT ["belay"]
CMD ["up", "--host", "0.0.0.0"]
