CREATE TABLE "eval_suites" (
  "id" TEXT NOT NULL,
  "number" BIGSERIAL NOT NULL,
  "organisation_id" TEXT NOT NULL,
  "project_id" TEXT NOT NULL,
  "name" TEXT NOT NULL,
  "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  CONSTRAINT "eval_suites_pkey" PRIMARY KEY ("id")
);
CREATE UNIQUE INDEX "eval_suites_project_id_name_key" ON "eval_suites"("project_id", "name");

CREATE TABLE "eval_cases" (
  "id" TEXT NOT NULL,
  "number" BIGSERIAL NOT NULL,
  "organisation_id" TEXT NOT NULL,
  "project_id" TEXT NOT NULL,
  "suite_id" TEXT NOT NULL,
  "name" TEXT NOT NULL,
  "kind" TEXT NOT NULL,
  "split" TEXT NOT NULL,
  "digest" TEXT NOT NULL,
  "body" TEXT NOT NULL,
  "blobs" TEXT NOT NULL,
  "from_run_id" TEXT,
  "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  "retired_at" TIMESTAMPTZ(3),
  CONSTRAINT "eval_cases_pkey" PRIMARY KEY ("id"),
  CONSTRAINT "eval_cases_suite_id_fkey" FOREIGN KEY ("suite_id") REFERENCES "eval_suites"("id") ON DELETE RESTRICT ON UPDATE CASCADE
);
CREATE INDEX "eval_cases_suite_id_name_idx" ON "eval_cases"("suite_id", "name");

CREATE TABLE "evals" (
  "id" TEXT NOT NULL,
  "number" BIGSERIAL NOT NULL,
  "organisation_id" TEXT NOT NULL,
  "project_id" TEXT NOT NULL,
  "suite_id" TEXT NOT NULL,
  "terms" TEXT NOT NULL,
  "blobs" TEXT NOT NULL,
  "sealed_secrets" TEXT,
  "stop" TEXT,
  "due_at" TIMESTAMPTZ(3),
  "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  "finished_at" TIMESTAMPTZ(3),
  CONSTRAINT "evals_pkey" PRIMARY KEY ("id"),
  CONSTRAINT "evals_suite_id_fkey" FOREIGN KEY ("suite_id") REFERENCES "eval_suites"("id") ON DELETE RESTRICT ON UPDATE CASCADE
);
CREATE INDEX "evals_project_id_number_idx" ON "evals"("project_id", "number");
CREATE INDEX "evals_due_at_idx" ON "evals"("due_at");

CREATE TABLE "eval_trials" (
  "eval_id" TEXT NOT NULL,
  "place" INTEGER NOT NULL,
  "case_id" TEXT NOT NULL,
  "variant" INTEGER NOT NULL,
  "state" TEXT NOT NULL DEFAULT 'waiting',
  "faults" INTEGER NOT NULL DEFAULT 0,
  "run_id" TEXT,
  "allowed_usd" DOUBLE PRECISION,
  "spent_usd" DOUBLE PRECISION NOT NULL DEFAULT 0,
  "usd" DOUBLE PRECISION,
  "tokens" DOUBLE PRECISION NOT NULL DEFAULT 0,
  "active_ms" DOUBLE PRECISION NOT NULL DEFAULT 0,
  "verdict" TEXT,
  "detail" TEXT,
  CONSTRAINT "eval_trials_pkey" PRIMARY KEY ("eval_id", "place"),
  CONSTRAINT "eval_trials_eval_id_fkey" FOREIGN KEY ("eval_id") REFERENCES "evals"("id") ON DELETE RESTRICT ON UPDATE CASCADE,
  CONSTRAINT "eval_trials_case_id_fkey" FOREIGN KEY ("case_id") REFERENCES "eval_cases"("id") ON DELETE RESTRICT ON UPDATE CASCADE
);
CREATE INDEX "eval_trials_eval_id_state_place_idx" ON "eval_trials"("eval_id", "state", "place");

ALTER TABLE "runs" ADD COLUMN "eval_id" TEXT;
CREATE INDEX "runs_eval_id_idx" ON "runs"("eval_id") WHERE "eval_id" IS NOT NULL;

CREATE FUNCTION "tell_eval"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE "evals" SET "due_at" = date_trunc('milliseconds', now()) WHERE "id" = NEW."eval_id" AND "finished_at" IS NULL;
  PERFORM pg_notify('belay_evals', NEW."eval_id");
  RETURN NULL;
END
$$;
CREATE TRIGGER "tell_eval" AFTER UPDATE OF "status" ON "runs"
  FOR EACH ROW WHEN (NEW."eval_id" IS NOT NULL AND NEW."status" IN ('finished', 'waiting') AND NEW."status" <> OLD."status")
  EXECUTE FUNCTION "tell_eval"();

-- A trial is no work of the project: it reaches neither its memory, its metrics, its receipts' search nor its inbox.
-- Nor is a run that only verifies a rebased result.

CREATE OR REPLACE TRIGGER "queue_memory_intake" AFTER UPDATE OF "verdict", "review" ON "runs"
  FOR EACH ROW WHEN ((NEW."verdict", NEW."review") IS DISTINCT FROM (OLD."verdict", OLD."review") AND num_nonnulls(NEW."eval_id", NEW."for_delivery") = 0)
  EXECUTE FUNCTION "queue_memory_intake"();

CREATE OR REPLACE TRIGGER "count_run" AFTER UPDATE OF "status" ON "runs"
  FOR EACH ROW WHEN (NEW."parent_id" IS NULL AND 'finished' IN (NEW."status", OLD."status") AND num_nonnulls(NEW."eval_id", NEW."for_delivery") = 0)
  EXECUTE FUNCTION "count_run"();

CREATE OR REPLACE TRIGGER "queue_receipt_intake" AFTER UPDATE OF "status" ON "runs"
  FOR EACH ROW WHEN (
    'finished' IN (NEW."status", OLD."status") AND NEW."head_seq" <> OLD."head_seq" AND NEW."parent_id" IS NULL AND num_nonnulls(NEW."eval_id", NEW."for_delivery") = 0
  ) EXECUTE FUNCTION "queue_receipt_intake"();

CREATE FUNCTION "leave_out_trial"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF EXISTS (SELECT FROM "runs" WHERE "id" = NEW."run_id" AND "eval_id" IS NOT NULL) THEN RETURN NULL; END IF;
  RETURN NEW;
END
$$;
CREATE TRIGGER "leave_out_trial" BEFORE INSERT ON "inbox_items" FOR EACH ROW EXECUTE FUNCTION "leave_out_trial"();
