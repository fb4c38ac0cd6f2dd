CREATE TABLE "harness_contents" (
  "project_id" TEXT NOT NULL,
  "digest" TEXT NOT NULL,
  "bytes" BYTEA NOT NULL,
  CONSTRAINT "harness_contents_pkey" PRIMARY KEY ("project_id", "digest")
);

CREATE TABLE "harness_versions" (
  "project_id" TEXT NOT NULL,
  "number" INTEGER NOT NULL,
  "parent" INTEGER NOT NULL,
  "digest" TEXT NOT NULL,
  "manifest" TEXT NOT NULL,
  "definition" TEXT NOT NULL,
  "message" TEXT NOT NULL,
  "saved_by" TEXT NOT NULL,
  "saved_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  CONSTRAINT "harness_versions_pkey" PRIMARY KEY ("project_id", "number")
);

CREATE TABLE "harness_switches" (
  "project_id" TEXT NOT NULL,
  "number" INTEGER NOT NULL,
  "previous" INTEGER NOT NULL,
  "version" INTEGER NOT NULL,
  "reason" TEXT,
  "switched_by" TEXT NOT NULL,
  "switched_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  CONSTRAINT "harness_switches_pkey" PRIMARY KEY ("project_id", "number")
);
