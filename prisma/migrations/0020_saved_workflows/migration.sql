CREATE TABLE "workflow_versions" (
  "project_id" TEXT NOT NULL,
  "name" TEXT NOT NULL,
  "version" INTEGER NOT NULL,
  "digest" TEXT NOT NULL,
  "text" TEXT NOT NULL,
  "directory" TEXT,
  "stage_files" TEXT NOT NULL DEFAULT '{}',
  "saved_by" TEXT NOT NULL,
  "saved_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  CONSTRAINT "workflow_versions_pkey" PRIMARY KEY ("project_id", "name", "version")
);
