CREATE TABLE "workers" (
  "id" TEXT NOT NULL,
  "holder" BIGINT NOT NULL,
  "report" TEXT NOT NULL,
  "started_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  "seen_at" TIMESTAMPTZ(3) NOT NULL,
  "expires_at" TIMESTAMPTZ(3) NOT NULL,
  CONSTRAINT "workers_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "trace_cursors" (
  "run_id" TEXT NOT NULL,
  "seq" INTEGER NOT NULL DEFAULT 0,
  "state" TEXT,
  "followed" BOOLEAN NOT NULL,
  "lease_holder" BIGINT,
  "lease_expires_at" TIMESTAMPTZ(3),
  CONSTRAINT "trace_cursors_pkey" PRIMARY KEY ("run_id")
);
CREATE INDEX "trace_cursors_run_id_idx" ON "trace_cursors"("run_id") WHERE "followed";

-- The inbox asks for these every second.
CREATE INDEX "memory_intake_project_id_idx" ON "memory_intake"("project_id") WHERE "for_project";
