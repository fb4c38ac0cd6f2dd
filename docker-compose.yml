# See docs/operations.md. POSTGRES_PASSWORD must be set, in the environment or in .env.
name: belay

x-belay: &belay
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  networks: [default, data]
  volumes: [home:/var/lib/belay]
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
  environment:
    DATABASE_URL: postgresql://belay@postgres:5432/belay
    # Apart from the URL, so that it may hold any character.
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?choose a password for the database}
    REDIS_URL: redis://redis:6379
    BELAY_PUBLIC_URL: ${BELAY_PUBLIC_URL:-http://localhost:4400}
    # These are passed on when they are set.
    BELAY_MODEL:
    BELAY_MODEL_IDLE_SECONDS:
    BELAY_PRICES:
    BELAY_ALLOW_HOSTS:
    BELAY_SEARCH_URL:
    BELAY_SEARCH_HEADER:
    BELAY_ROOTS:
    BELAY_ENCRYPTION_KEY:
    BELAY_RETENTION:
    # See docs/monitoring.md.
    BELAY_LOG_LEVEL:
    BELAY_METRICS_TOKEN:
    OTEL_EXPORTER_OTLP_ENDPOINT:
    OTEL_EXPORTER_OTLP_PROTOCOL:
    OTEL_EXPORTER_OTLP_HEADERS:
    BELAY_OIDC_ISSUER:
    BELAY_OIDC_CLIENT_ID:
    BELAY_OIDC_CLIENT_SECRET:
    BELAY_OIDC_NAME:
    BELAY_OIDC_TRUST_EMAIL:
    BELAY_RATE_CALLS:
    BELAY_RATE_POSTS:
    BELAY_RATE_SIGN_INS:
    BELAY_BEHIND_PROXY:
    BELAY_SMTP_URL:
    BELAY_SMTP_FROM:
    # With these, blobs go to an S3-compatible store instead of Postgres. See docs/storage.md.
    BELAY_S3_ENDPOINT:
    BELAY_S3_BUCKET:
    BELAY_S3_ACCESS_KEY_ID:
    BELAY_S3_SECRET_ACCESS_KEY:
    BELAY_S3_SESSION_TOKEN:
    BELAY_S3_REGION:
    BELAY_S3_PREFIX:
    BELAY_S3_STYLE:
    ANTHROPIC_API_KEY:
    ANTHROPIC_BASE_URL:
    OPENAI_API_KEY:
    OPENAI_BASE_URL:
    GEMINI_API_KEY:
    BELAY_COMPATIBLE_BASE_URL:
    BELAY_COMPATIBLE_API_KEY:

services:
  web:
    <<: *belay
    command: [up, --host, 0.0.0.0, --no-worker]
    ports: ["127.0.0.1:4400:4400"]
    security_opt: [no-new-privileges:true]
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:4400/api/health').then((r) => process.exit(r.ok ? 0 : 1))"]
      interval: 10s
      start_period: 60s

  worker:
    <<: *belay
    command: [worker, --host, 0.0.0.0, --port, "4401"]
    stop_grace_period: 30s
    # bubblewrap needs no capability. It needs to make a user namespace (seccomp), to mount in it (AppArmor),
    # and a /proc with nothing masked, or the kernel refuses it one of its own (systempaths).
    security_opt:
      - no-new-privileges:true
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:4401/api/ready').then((r) => process.exit(r.ok ? 0 : 1))"]
      interval: 30s
      start_period: 60s

  postgres:
    image: postgres:17
    restart: unless-stopped
    networks: [data]
    volumes: [postgres:/var/lib/postgresql/data]
    environment:
      POSTGRES_USER: belay
      POSTGRES_PASSWORD: *password
    healthcheck:
      # Over TCP, because the image's first-start set-up runs a passing server on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, belay]
      interval: 5s
      start_period: 30s

  # It only wakes workers. Runs are queued again from Postgres, so it keeps nothing on disk.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, "", --maxmemory-policy, noeviction]
    networks: [data]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

networks:
  data: { internal: true }

volumes:
  home:
  postgres:
