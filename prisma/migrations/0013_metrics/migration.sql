ALTER TABLE "organisations" ADD COLUMN "review_minute_usd" DOUBLE PRECISION NOT NULL DEFAULT 1;

CREATE INDEX "runs_organisation_id_status_number_idx" ON "runs"("organisation_id", "status", "number")
  WHERE "status" <> 'finished';
CREATE INDEX "runs_organisation_id_verdict_number_idx" ON "runs"("organisation_id", "verdict", "number")
  WHERE "verdict" IS NOT NULL;
CREATE INDEX "runs_project_id_number_idx" ON "runs"("project_id", "number");
CREATE INDEX "runs_contract_version_id_number_idx" ON "runs"("contract_version_id", "number");

CREATE TABLE "run_tallies" (
  "organisation_id" TEXT NOT NULL,
  "shard" INTEGER NOT NULL,
  "name" TEXT NOT NULL,
  "value" DOUBLE PRECISION NOT NULL,
  CONSTRAINT "run_tallies_pkey" PRIMARY KEY ("organisation_id", "shard", "name")
);

-- What one run adds to the summary. A rollback is counted apart, and a child counts in its parent.
CREATE FUNCTION "tallies_of"("run" "runs") RETURNS TABLE ("name" TEXT, "value" DOUBLE PRECISION)
LANGUAGE sql IMMUTABLE AS $$
  SELECT * FROM (VALUES
    (CASE WHEN "run"."rollback_of" IS NULL THEN 'runs' ELSE 'rollbacks' END, 1::float8),
    (coalesce("run"."verdict", 'unfinished'), 1),
    (coalesce("run"."review", 'awaiting_review'), ("run"."verdict" IS NOT NULL)::int),
    ('verified_first_attempt', ("run"."verdict" = 'verified' AND "run"."attempts" = 1)::int),
    ('unsupported_claims', "run"."unsupported_claims"),
    ('priced', ("run"."usd" IS NOT NULL)::int),
    ('usd', "run"."usd")
  ) AS "tally" ("name", "value")
  WHERE "run"."parent_id" IS NULL AND ("run"."rollback_of" IS NULL OR "tally"."name" = 'rollbacks') AND "tally"."value" <> 0
$$;

INSERT INTO "run_tallies"
SELECT "organisation_id", 0, "name", sum("value") FROM "runs", "tallies_of"("runs")
WHERE "status" = 'finished' GROUP BY "organisation_id", "name";

CREATE TABLE "metrics_intake" (
  "run_id" TEXT NOT NULL,
  "organisation_id" TEXT NOT NULL,
  "head_seq" INTEGER NOT NULL,
  "queued_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  "failed_at" TIMESTAMPTZ(3),
  CONSTRAINT "metrics_intake_pkey" PRIMARY KEY ("run_id")
);
CREATE INDEX "metrics_intake_organisation_id_queued_at_idx" ON "metrics_intake"("organisation_id", "queued_at");

INSERT INTO "metrics_intake" ("run_id", "organisation_id", "head_seq", "queued_at")
SELECT "id", "organisation_id", "head_seq", "created_at" FROM "runs"
WHERE "status" = 'finished' AND "parent_id" IS NULL AND "rollback_of" IS NULL;

-- Connections write to different shards, and to a shard's rows in one order, so that commits neither queue nor deadlock.
CREATE FUNCTION "count_run"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO "run_tallies"
  SELECT NEW."organisation_id", pg_backend_pid() % 16, "name", sum("value") FROM (
    SELECT "name", "value" FROM "tallies_of"(NEW) WHERE NEW."status" = 'finished'
    UNION ALL SELECT "name", -"value" FROM "tallies_of"(OLD) WHERE OLD."status" = 'finished'
  ) AS "changes"
  GROUP BY "name" HAVING sum("value") <> 0 ORDER BY "name"
  ON CONFLICT ("organisation_id", "shard", "name") DO UPDATE SET "value" = "run_tallies"."value" + excluded."value";

  INSERT INTO "metrics_intake" ("run_id", "organisation_id", "head_seq")
  SELECT NEW."id", NEW."organisation_id", NEW."head_seq" WHERE NEW."rollback_of" IS NULL
  ON CONFLICT ("run_id") DO UPDATE SET "head_seq" = excluded."head_seq", "queued_at" = now(), "failed_at" = NULL;
  RETURN NULL;
END
$$;

-- The commit of an ordinary turn sets no status, so it never gets as far as the condition.
CREATE TRIGGER "count_run" AFTER UPDATE OF "status" ON "runs"
  FOR EACH ROW WHEN (NEW."parent_id" IS NULL AND 'finished' IN (NEW."status", OLD."status"))
  EXECUTE FUNCTION "count_run"();

CREATE TABLE "run_facts" (
  "run_id" TEXT NOT NULL,
  "number" BIGINT NOT NULL,
  "organisation_id" TEXT NOT NULL,
  "day" DATE NOT NULL,
  "project" TEXT NOT NULL,
  "contract" TEXT NOT NULL,
  "agent" TEXT NOT NULL,
  "model" TEXT NOT NULL,
  "harness" TEXT NOT NULL,
  "runs" DOUBLE PRECISION NOT NULL,
  "tasks" DOUBLE PRECISION NOT NULL,
  "settled_runs" DOUBLE PRECISION NOT NULL,
  "settled_accepted" DOUBLE PRECISION NOT NULL,
  "settled_reviews" DOUBLE PRECISION NOT NULL,
  "settled_timed_reviews" DOUBLE PRECISION NOT NULL,
  "settled_review_ms" DOUBLE PRECISION NOT NULL,
  "settled_usd" DOUBLE PRECISION NOT NULL,
  "reviews" DOUBLE PRECISION NOT NULL,
  "timed_reviews" DOUBLE PRECISION NOT NULL,
  "timed_accepted" DOUBLE PRECISION NOT NULL,
  "review_ms" DOUBLE PRECISION NOT NULL,
  "first_reviews" DOUBLE PRECISION NOT NULL,
  "first_accepted" DOUBLE PRECISION NOT NULL,
  "tool_failure_runs" DOUBLE PRECISION NOT NULL,
  "recovered_runs" DOUBLE PRECISION NOT NULL,
  "failures" DOUBLE PRECISION NOT NULL,
  "repeated_failures" DOUBLE PRECISION NOT NULL,
  "interventions" DOUBLE PRECISION NOT NULL,
  "claims" DOUBLE PRECISION NOT NULL,
  "unsupported_claims" DOUBLE PRECISION NOT NULL,
  "verified_runs" DOUBLE PRECISION NOT NULL,
  "verified_ms" DOUBLE PRECISION NOT NULL,
  "priced_runs" DOUBLE PRECISION NOT NULL,
  "agent_usd" DOUBLE PRECISION NOT NULL,
  "subagent_usd" DOUBLE PRECISION NOT NULL,
  "summariser_usd" DOUBLE PRECISION NOT NULL,
  "judge_usd" DOUBLE PRECISION NOT NULL,
  "rival_usd" DOUBLE PRECISION NOT NULL,
  "model_ms" DOUBLE PRECISION NOT NULL,
  "tool_ms" DOUBLE PRECISION NOT NULL,
  "setup_ms" DOUBLE PRECISION NOT NULL,
  "check_ms" DOUBLE PRECISION NOT NULL,
  "answered_approvals" DOUBLE PRECISION NOT NULL,
  "approval_wait_ms" DOUBLE PRECISION NOT NULL,
  "expired_approvals" DOUBLE PRECISION NOT NULL,
  "was_gated" BOOLEAN NOT NULL,
  "usage" TEXT NOT NULL,
  CONSTRAINT "run_facts_pkey" PRIMARY KEY ("run_id")
);
CREATE INDEX "run_facts_organisation_id_day_number_idx" ON "run_facts"("organisation_id", "day", "number");
CREATE INDEX "run_facts_project_day_number_idx" ON "run_facts"("project", "day", "number");
CREATE INDEX "run_facts_contract_day_number_idx" ON "run_facts"("contract", "day", "number");
CREATE INDEX "run_facts_project_contract_idx" ON "run_facts"("project", "contract") WHERE "was_gated";

CREATE TABLE "metric_days" (
  "organisation_id" TEXT NOT NULL,
  "shape" INTEGER NOT NULL,
  "day" DATE NOT NULL,
  "project" TEXT NOT NULL,
  "contract" TEXT NOT NULL,
  "agent" TEXT NOT NULL,
  "model" TEXT NOT NULL,
  "harness" TEXT NOT NULL,
  "runs" DOUBLE PRECISION NOT NULL,
  "tasks" DOUBLE PRECISION NOT NULL,
  "settled_runs" DOUBLE PRECISION NOT NULL,
  "settled_accepted" DOUBLE PRECISION NOT NULL,
  "settled_reviews" DOUBLE PRECISION NOT NULL,
  "settled_timed_reviews" DOUBLE PRECISION NOT NULL,
  "settled_review_ms" DOUBLE PRECISION NOT NULL,
  "settled_usd" DOUBLE PRECISION NOT NULL,
  "reviews" DOUBLE PRECISION NOT NULL,
  "timed_reviews" DOUBLE PRECISION NOT NULL,
  "timed_accepted" DOUBLE PRECISION NOT NULL,
  "review_ms" DOUBLE PRECISION NOT NULL,
  "first_reviews" DOUBLE PRECISION NOT NULL,
  "first_accepted" DOUBLE PRECISION NOT NULL,
  "tool_failure_runs" DOUBLE PRECISION NOT NULL,
  "recovered_runs" DOUBLE PRECISION NOT NULL,
  "failures" DOUBLE PRECISION NOT NULL,
  "repeated_failures" DOUBLE PRECISION NOT NULL,
  "interventions" DOUBLE PRECISION NOT NULL,
  "claims" DOUBLE PRECISION NOT NULL,
  "unsupported_claims" DOUBLE PRECISION NOT NULL,
  "verified_runs" DOUBLE PRECISION NOT NULL,
  "verified_ms" DOUBLE PRECISION NOT NULL,
  "priced_runs" DOUBLE PRECISION NOT NULL,
  "agent_usd" DOUBLE PRECISION NOT NULL,
  "subagent_usd" DOUBLE PRECISION NOT NULL,
  "summariser_usd" DOUBLE PRECISION NOT NULL,
  "judge_usd" DOUBLE PRECISION NOT NULL,
  "rival_usd" DOUBLE PRECISION NOT NULL,
  "model_ms" DOUBLE PRECISION NOT NULL,
  "tool_ms" DOUBLE PRECISION NOT NULL,
  "setup_ms" DOUBLE PRECISION NOT NULL,
  "check_ms" DOUBLE PRECISION NOT NULL,
  "answered_approvals" DOUBLE PRECISION NOT NULL,
  "approval_wait_ms" DOUBLE PRECISION NOT NULL,
  "expired_approvals" DOUBLE PRECISION NOT NULL,
  CONSTRAINT "metric_days_pkey"
    PRIMARY KEY ("organisation_id", "shape", "day", "project", "contract", "agent", "model", "harness")
);
