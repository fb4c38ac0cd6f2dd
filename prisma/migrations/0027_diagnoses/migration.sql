CREATE TABLE "diagnoses" (
  "run_id" TEXT NOT NULL,
  "number" BIGINT NOT NULL,
  "organisation_id" TEXT NOT NULL,
  "project_id" TEXT NOT NULL,
  "scope" TEXT NOT NULL,
  "failure" TEXT NOT NULL,
  "started_at" TIMESTAMPTZ(3) NOT NULL,
  "at" TIMESTAMPTZ(3) NOT NULL,
  "basis_seq" INTEGER NOT NULL,
  "traits" TEXT NOT NULL,
  "by_rules" TEXT NOT NULL,
  "by_model" TEXT,
  "by_person" TEXT,
  "cause" TEXT NOT NULL,
  "signature" TEXT NOT NULL,
  "pattern_key" TEXT NOT NULL,
  "labelled_by" TEXT NOT NULL,
  "label_due_at" TIMESTAMPTZ(3),
  "label_tries" INTEGER NOT NULL DEFAULT 0,
  "label_note" TEXT,
  "label_usd" DOUBLE PRECISION,
  CONSTRAINT "diagnoses_pkey" PRIMARY KEY ("run_id")
);
CREATE INDEX "diagnoses_project_id_scope_at_idx" ON "diagnoses" ("project_id", "scope", "at");
CREATE INDEX "diagnoses_project_id_pattern_key_number_idx" ON "diagnoses" ("project_id", "pattern_key", "number");
CREATE INDEX "diagnoses_label_due_at_idx" ON "diagnoses" ("label_due_at");

CREATE TABLE "diagnosis_intake" (
  "run_id" TEXT NOT NULL,
  "project_id" TEXT NOT NULL,
  "head_seq" INTEGER NOT NULL,
  "due_at" TIMESTAMPTZ(3) NOT NULL,
  CONSTRAINT "diagnosis_intake_pkey" PRIMARY KEY ("run_id")
);
CREATE INDEX "diagnosis_intake_due_at_idx" ON "diagnosis_intake" ("due_at");
CREATE INDEX "diagnosis_intake_project_id_due_at_idx" ON "diagnosis_intake" ("project_id", "due_at");

CREATE TABLE "labellers" (
  "project_id" TEXT NOT NULL,
  "model" TEXT NOT NULL,
  "script" TEXT,
  "labels" TEXT NOT NULL,
  "usd" DOUBLE PRECISION NOT NULL,
  "since" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  CONSTRAINT "labellers_pkey" PRIMARY KEY ("project_id")
);

-- Whether a run's journal is worth reading for a diagnosis. Quotes in a summary's texts are escaped, so none can match.
CREATE FUNCTION "may_need_diagnosis"("run" "runs") RETURNS boolean LANGUAGE sql STABLE AS $$
  SELECT "run"."status" = 'finished' AND strpos("run"."summary", '"split":"held_out"') = 0 AND (
    "run"."verdict" IN ('failed', 'stopped')
    OR ("run"."verdict" = 'unverified' AND "run"."eval_id" IS NOT NULL AND "run"."parent_id" IS NULL)
    OR "run"."review" = 'rejected'
    OR strpos("run"."summary", '"audit":"rejected"') > 0
    OR EXISTS (SELECT FROM "deliveries" WHERE "run_id" = "run"."id" AND "state" = 'reverted')
  ) IS TRUE
$$;

-- In the commit of the finish, or of whatever follows it. An ordinary turn sets no status.
CREATE FUNCTION "queue_diagnosis"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF "may_need_diagnosis"(NEW) OR "may_need_diagnosis"(OLD) THEN
    INSERT INTO "diagnosis_intake" ("run_id", "project_id", "head_seq", "due_at")
    VALUES (NEW."id", NEW."project_id", NEW."head_seq", date_trunc('milliseconds', now()))
    ON CONFLICT ("run_id") DO UPDATE SET "head_seq" = excluded."head_seq", "due_at" = excluded."due_at";
    PERFORM pg_notify('belay_diagnoses', NEW."id");
  END IF;
  RETURN NULL;
END
$$;
CREATE TRIGGER "queue_diagnosis" AFTER UPDATE OF "status" ON "runs"
  FOR EACH ROW WHEN ('finished' IN (NEW."status", OLD."status") AND NEW."head_seq" <> OLD."head_seq")
  EXECUTE FUNCTION "queue_diagnosis"();

INSERT INTO "diagnosis_intake"
SELECT "id", "project_id", "head_seq", "created_at" FROM "runs" WHERE "may_need_diagnosis"("runs");
