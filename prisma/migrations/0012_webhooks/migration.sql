CREATE TABLE "webhook_endpoints" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "number" BIGSERIAL NOT NULL,
  "organisation_id" TEXT NOT NULL,
  "project_id" TEXT,
  "kind" TEXT NOT NULL,
  "name" TEXT NOT NULL,
  "address" TEXT NOT NULL,
  "events" TEXT NOT NULL,
  "sealed" TEXT NOT NULL,
  "old_secret_until" TIMESTAMPTZ(3),
  "disabled_because" TEXT,
  "created_by" TEXT NOT NULL,
  "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX "webhook_endpoints_organisation_id_number_idx" ON "webhook_endpoints"("organisation_id", "number");

-- No foreign key to the endpoint: a run's commit must neither wait for one that is being removed, nor fail on it.
CREATE TABLE "webhook_deliveries" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "number" BIGSERIAL NOT NULL,
  "organisation_id" TEXT NOT NULL,
  "endpoint_id" TEXT NOT NULL,
  "run_id" TEXT,
  "type" TEXT NOT NULL,
  "message" TEXT NOT NULL,
  "status" TEXT NOT NULL DEFAULT 'pending',
  "attempts" INTEGER NOT NULL DEFAULT 0,
  "failures" INTEGER NOT NULL DEFAULT 0,
  "due_at" TIMESTAMPTZ(3),
  "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX "webhook_deliveries_organisation_id_number_idx" ON "webhook_deliveries"("organisation_id", "number");
CREATE INDEX "webhook_deliveries_endpoint_id_status_number_idx" ON "webhook_deliveries"("endpoint_id", "status", "number");
CREATE INDEX "webhook_deliveries_endpoint_id_due_at_number_idx" ON "webhook_deliveries"("endpoint_id", "due_at", "number")
  WHERE "due_at" IS NOT NULL;
CREATE INDEX "webhook_deliveries_run_id_idx" ON "webhook_deliveries"("run_id");
CREATE INDEX "webhook_deliveries_created_at_idx" ON "webhook_deliveries"("created_at");

CREATE TABLE "webhook_attempts" (
  "delivery_id" TEXT NOT NULL REFERENCES "webhook_deliveries"("id") ON DELETE CASCADE,
  "number" INTEGER NOT NULL,
  "started_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  "duration_ms" INTEGER,
  "ok" BOOLEAN,
  "code" INTEGER,
  "detail" TEXT,
  PRIMARY KEY ("delivery_id", "number")
);
