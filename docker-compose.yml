# See docs/deploy.md. "docker compose up --build --detach" needs no setting.
name: belay

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]

x-belay: &belay
  <<: *confined
  build: .
  init: true
  networks: [default, data]
  volumes:
    # Belay makes its signing and encryption keys here, so every process has the same ones.
    - home:/var/lib/belay
    - postgres-password:/var/lib/passwords/postgres:ro
    - redis-password:/var/lib/passwords/redis:ro
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
  environment:
    DATABASE_URL: postgresql://belay@postgres:5432/belay
    DATABASE_PASSWORD_FILE: /var/lib/passwords/postgres/password
    REDIS_URL: redis://redis:6379
    REDIS_PASSWORD_FILE: /var/lib/passwords/redis/password
    BELAY_PUBLIC_URL: ${BELAY_PUBLIC_URL:-http://localhost:4400}
    # These are passed on when they are set.
    BELAY_MODEL:
    BELAY_MODEL_IDLE_SECONDS:
    BELAY_PRICES:
    BELAY_EMBEDDER:
    BELAY_LEASE_SECONDS:
    BELAY_ALLOW_HOSTS:
    BELAY_SEARCH_URL:
    BELAY_SEARCH_HEADER:
    BELAY_ROOTS:
    BELAY_ENCRYPTION_KEY:
    BELAY_SIGNING_KEY:
    BELAY_RETENTION:
    BELAY_SANDBOX_MEMORY:
    BELAY_SANDBOX_DISK:
    BELAY_SANDBOX_PROCESSES:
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
    BELAY_RATE_HOOKS:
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
  # Makes each password that is missing, and ends. Only the services that need one mount its volume.
  passwords:
    <<: *confined
    build: .
    restart: "no"
    network_mode: none
    volumes:
      # Only to tell whether Belay has run here before.
      - home:/var/lib/belay:ro
      - postgres-password:/var/lib/passwords/postgres
      - redis-password:/var/lib/passwords/redis
    environment:
      # For a database that already has one.
      POSTGRES_PASSWORD:
    entrypoint: [sh, -euc]
    command:
      - |
        umask 022
        put() { printf %s "$$2" > "$$1/draft"; sync "$$1/draft"; mv "$$1/draft" "$$1/password"; }
        [ -z "$${POSTGRES_PASSWORD:-}" ] || put /var/lib/passwords/postgres "$$POSTGRES_PASSWORD"
        if [ ! -s /var/lib/passwords/postgres/password ] && [ -n "$$(ls -A /var/lib/belay)" ]; then
          echo "Belay has run here before, so its database has a password. Set POSTGRES_PASSWORD to it." >&2
          exit 1
        fi
        for folder in /var/lib/passwords/postgres /var/lib/passwords/redis; do
          fresh=$$(node -p 'crypto.randomUUID()')
          [ -s "$$folder/password" ] || put "$$folder" "$$fresh"
        done

  web:
    <<: *belay
    command: [up, --host, 0.0.0.0, --port, "4400", --no-worker]
    ports: ["127.0.0.1:4400:4400"]
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:4400/api/health').then((r) => process.exit(r.ok ? 0 : 1))"]
      interval: 10s
      start_period: 60s

  worker:
    <<: *belay
    command: [worker, --host, 0.0.0.0, --port, "4401"]
    deploy: { replicas: "${BELAY_WORKERS:-1}" }
    stop_grace_period: 30s
    # bubblewrap needs no capability. It needs to make a user namespace (seccomp), to mount in it (AppArmor),
    # and a /proc with nothing masked, or the kernel refuses it one of its own (systempaths).
    security_opt:
      - no-new-privileges:true
      - seccomp=./deploy/worker-seccomp.json
      - apparmor=unconfined
      - systempaths=unconfined
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:4401/api/ready').then((r) => process.exit(r.ok ? 0 : 1))"]
      interval: 30s
      start_period: 60s

  postgres:
    <<: *confined
    image: postgres:17
    user: postgres
    command: [postgres, -c, port=5432, -c, max_connections=300]
    shm_size: 256mb
    networks: [data]
    volumes:
      - postgres:/var/lib/postgresql/data
      - postgres-password:/var/lib/passwords/postgres:ro
    depends_on:
      passwords: { condition: service_completed_successfully }
    environment:
      POSTGRES_USER: belay
      POSTGRES_PASSWORD_FILE: /var/lib/passwords/postgres/password
    healthcheck:
      # Over TCP, because the image's first-start set-up runs a passing server on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, belay]
      interval: 5s
      start_period: 30s

  # It only wakes workers. Runs are queued again from Postgres, so it keeps nothing on disk.
  redis:
    <<: *confined
    image: redis:7
    user: redis
    networks: [data]
    volumes: [redis-password:/var/lib/passwords/redis:ro]
    depends_on:
      passwords: { condition: service_completed_successfully }
    entrypoint: [sh, -euc]
    # Its settings come on stdin, because an argument would show the password in the host's "ps".
    command:
      - |
        password=$$(cat /var/lib/passwords/redis/password)
        exec redis-server - <<END
        bind 0.0.0.0
        port 6379
        requirepass $$password
        save ""
        maxmemory-policy noeviction
        END
    healthcheck:
      test:
        [CMD-SHELL, "REDISCLI_AUTH=$$(cat /var/lib/passwords/redis/password) redis-cli -p 6379 ping | grep -qx PONG"]
      interval: 5s

networks:
  data: { internal: true }

volumes:
  home:
  postgres:
  postgres-password:
  redis-password:
