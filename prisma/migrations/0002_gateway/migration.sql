ALTER TABLE "approvals" ADD COLUMN "expires_at" TIMESTAMPTZ(3);
ALTER TABLE "approvals" DROP CONSTRAINT "approvals_status_check";
ALTER TABLE "approvals" ADD CONSTRAINT "approvals_status_check"
  CHECK ("status" IN ('pending', 'approved', 'denied', 'expired', 'withdrawn'));

ALTER TABLE "api_tokens" ADD COLUMN "owner_id" TEXT;
ALTER TABLE "runs" ADD COLUMN "sealed_secrets" TEXT;
ALTER TABLE "runs" ADD COLUMN "rollback_of" TEXT;
CREATE INDEX "runs_rollback_of_idx" ON "runs" ("rollback_of");

CREATE TABLE "effects" (
  "id" TEXT NOT NULL,
  "number" BIGSERIAL NOT NULL,
  "run_id" TEXT NOT NULL,
  "state" TEXT NOT NULL,
  "body" TEXT NOT NULL,
  CONSTRAINT "effects_pkey" PRIMARY KEY ("id")
);
CREATE UNIQUE INDEX "effects_number_key" ON "effects" ("number");
CREATE INDEX "effects_run_id_idx" ON "effects" ("run_id");
CREATE INDEX "effects_state_number_idx" ON "effects" ("state", "number");
ALTER TABLE "effects" ADD CONSTRAINT "effects_run_id_fkey"
  FOREIGN KEY ("run_id") REFERENCES "runs" ("id") ON DELETE RESTRICT ON UPDATE CASCADE;

CREATE TABLE "policy_versions" (
  "owner_id" TEXT NOT NULL,
  "version" INTEGER NOT NULL,
  "text" TEXT NOT NULL,
  "layer" TEXT NOT NULL,
  "saved_by" TEXT NOT NULL,
  "saved_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  CONSTRAINT "policy_versions_pkey" PRIMARY KEY ("owner_id", "version")
);

CREATE TABLE "registered_tools" (
  "project_id" TEXT NOT NULL,
  "name" TEXT NOT NULL,
  "text" TEXT NOT NULL,
  "declaration" TEXT NOT NULL,
  "saved_by" TEXT NOT NULL,
  "saved_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  CONSTRAINT "registered_tools_pkey" PRIMARY KEY ("project_id", "name")
);

CREATE TABLE "mcp_tools" (
  "id" TEXT NOT NULL,
  "project_id" TEXT NOT NULL,
  "server_id" TEXT NOT NULL,
  "server" TEXT NOT NULL,
  "address" TEXT NOT NULL,
  "seen" TEXT NOT NULL,
  "accepted" TEXT NOT NULL,
  "risk" TEXT,
  "classed_by" TEXT,
  "classed_at" TIMESTAMPTZ(3),
  CONSTRAINT "mcp_tools_pkey" PRIMARY KEY ("id")
);
CREATE INDEX "mcp_tools_project_id_idx" ON "mcp_tools" ("project_id");

CREATE TABLE "secrets" (
  "project_id" TEXT NOT NULL,
  "name" TEXT NOT NULL,
  "sealed" TEXT NOT NULL,
  "hosts" TEXT NOT NULL,
  "saved_by" TEXT NOT NULL,
  "saved_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  CONSTRAINT "secrets_pkey" PRIMARY KEY ("project_id", "name")
);
