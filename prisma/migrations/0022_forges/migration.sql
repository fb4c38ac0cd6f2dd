CREATE TABLE "forge_connections" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "organisation_id" TEXT NOT NULL,
  "project_id" TEXT NOT NULL,
  "name" TEXT NOT NULL,
  "kind" TEXT NOT NULL,
  "url" TEXT NOT NULL,
  "repository" TEXT NOT NULL,
  "sealed" TEXT NOT NULL,
  "login" TEXT NOT NULL,
  "default_branch" TEXT NOT NULL,
  "targets" TEXT NOT NULL,
  "merge" BOOLEAN NOT NULL,
  "webhook_url" TEXT,
  "quiet_until" TIMESTAMPTZ(3),
  "created_by" TEXT NOT NULL,
  "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE UNIQUE INDEX "forge_connections_project_id_name_key" ON "forge_connections"("project_id", "name");
