CREATE TABLE "holds" (
  "id" TEXT NOT NULL,
  "organisation_id" TEXT NOT NULL,
  "project_id" TEXT,
  "workflow" TEXT,
  "kind" TEXT NOT NULL,
  "placed_by" TEXT NOT NULL,
  "reason" TEXT,
  "since" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  CONSTRAINT "holds_pkey" PRIMARY KEY ("id")
);
CREATE UNIQUE INDEX "holds_organisation_id_kind_project_id_workflow_key"
  ON "holds"("organisation_id", "kind", "project_id", "workflow") NULLS NOT DISTINCT;

CREATE TABLE "held_runs" (
  "hold_id" TEXT NOT NULL,
  "run_id" TEXT NOT NULL,
  CONSTRAINT "held_runs_pkey" PRIMARY KEY ("hold_id", "run_id")
);
CREATE INDEX "held_runs_run_id_idx" ON "held_runs"("run_id");

-- A hold has a banner, so the runs under it stay out of the inbox. Triggers fire by name, and this one follows "keep_inbox".
CREATE FUNCTION "keep_inbox_of_paused"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF "inbox_json"(NEW."summary") -> 'hold' IS NULL THEN
    PERFORM "inbox_file"(NEW);
  ELSE
    DELETE FROM "inbox_items" WHERE "id" = NEW."id";
  END IF;
  RETURN NULL;
END
$$;
CREATE TRIGGER "keep_inbox_of_paused" AFTER UPDATE OF "status" ON "runs"
  FOR EACH ROW WHEN (NEW."status" = 'paused') EXECUTE FUNCTION "keep_inbox_of_paused"();

CREATE TABLE "dials" (
  "organisation_id" TEXT NOT NULL,
  "project_id" TEXT NOT NULL,
  "kind" TEXT NOT NULL,
  "version" INTEGER NOT NULL,
  "level" TEXT NOT NULL,
  "terms" TEXT NOT NULL,
  "set_by" TEXT NOT NULL,
  "eligible" INTEGER NOT NULL DEFAULT 0,
  "accepted" INTEGER NOT NULL DEFAULT 0,
  CONSTRAINT "dials_pkey" PRIMARY KEY ("project_id", "kind")
);

CREATE TABLE "dial_changes" (
  "number" BIGSERIAL NOT NULL,
  "organisation_id" TEXT NOT NULL,
  "project_id" TEXT NOT NULL,
  "kind" TEXT NOT NULL,
  "version" INTEGER NOT NULL,
  "level" TEXT NOT NULL,
  "terms" TEXT NOT NULL,
  "cause" TEXT NOT NULL,
  "changed_by" TEXT NOT NULL,
  "reason" TEXT,
  "run_id" TEXT,
  "changed_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  CONSTRAINT "dial_changes_pkey" PRIMARY KEY ("project_id", "kind", "version")
);
CREATE INDEX "dial_changes_project_id_number_idx" ON "dial_changes"("project_id", "number");

CREATE TABLE "dial_decisions" (
  "run_id" TEXT NOT NULL,
  "number" BIGSERIAL NOT NULL,
  "organisation_id" TEXT NOT NULL,
  "project_id" TEXT NOT NULL,
  "kind" TEXT NOT NULL,
  "state" TEXT NOT NULL DEFAULT 'pending',
  "due_at" TIMESTAMPTZ(3),
  "version" INTEGER,
  "reasons" TEXT NOT NULL DEFAULT '[]',
  "audit" TEXT,
  "queued_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  CONSTRAINT "dial_decisions_pkey" PRIMARY KEY ("run_id")
);
CREATE INDEX "dial_decisions_due_at_idx" ON "dial_decisions"("due_at") WHERE "due_at" IS NOT NULL;
CREATE INDEX "dial_decisions_project_id_number_idx" ON "dial_decisions"("project_id", "number");
CREATE INDEX "dial_decisions_project_id_kind_idx" ON "dial_decisions"("project_id", "kind") WHERE "audit" = 'open';

CREATE TABLE "dial_evidence" (
  "run_id" TEXT NOT NULL,
  "number" BIGSERIAL NOT NULL,
  "project_id" TEXT NOT NULL,
  "kind" TEXT NOT NULL,
  "outcome" TEXT NOT NULL,
  CONSTRAINT "dial_evidence_pkey" PRIMARY KEY ("run_id")
);

INSERT INTO "dial_evidence" ("run_id", "project_id", "kind", "outcome")
SELECT "id", "project_id", 'general', CASE "review" WHEN 'accepted' THEN 'accepted' ELSE 'rejected' END FROM "runs"
WHERE "review" IS NOT NULL AND "verdict" = 'verified' AND "parent_id" IS NULL ORDER BY "number";
CREATE INDEX "dial_evidence_project_id_kind_number_idx" ON "dial_evidence"("project_id", "kind", "number");

CREATE TABLE "dial_calls" (
  "run_id" TEXT NOT NULL,
  "call" TEXT NOT NULL,
  "root_id" TEXT NOT NULL,
  "project_id" TEXT NOT NULL,
  "kind" TEXT NOT NULL,
  "tool" TEXT NOT NULL,
  "day" DATE NOT NULL,
  CONSTRAINT "dial_calls_pkey" PRIMARY KEY ("run_id", "call")
);
CREATE INDEX "dial_calls_project_id_kind_day_idx" ON "dial_calls"("project_id", "kind", "day");
CREATE INDEX "dial_calls_root_id_idx" ON "dial_calls"("root_id");

-- In the commit that verifies a run or offers a stage, it is put before the dial. In the commit of a person's review, that becomes evidence.
CREATE FUNCTION "tell_dial"() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  "summary" json := "inbox_json"(NEW."summary");
  "work" TEXT := coalesce("summary" ->> 'workKind', 'general');
BEGIN
  IF num_nonnulls("summary" -> 'trial', "summary" -> 'verifiesFor', "summary" -> 'autoAccepted') > 0 THEN
    RETURN NULL;
  ELSIF NEW."workflow" IS NOT NULL AND EXISTS (
    -- A workflow's work counts once, so not again if a stage has put it before a person or the dial.
    SELECT FROM "runs" AS "stage" WHERE "parent_id" = NEW."id"
      AND ("review" IS NOT NULL OR (NEW."review" IS NULL AND EXISTS (SELECT FROM "dial_decisions" WHERE "run_id" = "stage"."id")))
  ) THEN
    RETURN NULL;
  ELSIF NEW."review" IS NOT NULL THEN
    INSERT INTO "dial_evidence" ("run_id", "project_id", "kind", "outcome")
    VALUES (NEW."id", NEW."project_id", "work", CASE NEW."review" WHEN 'accepted' THEN 'accepted' ELSE 'rejected' END)
    ON CONFLICT DO NOTHING;
  ELSIF EXISTS (SELECT FROM "dials" WHERE "project_id" = NEW."project_id" AND "kind" = "work" AND "level" <> 'review') THEN
    -- A run that has counted towards the share does not count again.
    INSERT INTO "dial_decisions" ("run_id", "organisation_id", "project_id", "kind", "due_at")
    VALUES (NEW."id", NEW."organisation_id", NEW."project_id", "work", date_trunc('milliseconds', now()))
    ON CONFLICT ("run_id") DO UPDATE SET "state" = 'pending', "due_at" = excluded."due_at"
    WHERE "dial_decisions"."state" IN ('pending', 'ineligible');
    PERFORM pg_notify('belay_dial', NEW."id");
  END IF;
  RETURN NULL;
END
$$;
CREATE TRIGGER "tell_dial" AFTER UPDATE OF "verdict", "review", "offered" ON "runs"
  FOR EACH ROW WHEN (
    NEW."verdict" = 'verified' AND (NEW."parent_id" IS NULL OR NEW."offered") AND NEW."rollback_of" IS NULL
    AND (NEW."verdict", NEW."review", NEW."offered") IS DISTINCT FROM (OLD."verdict", OLD."review", OLD."offered")
  ) EXECUTE FUNCTION "tell_dial"();

-- A rejected audit takes from a run's memories what a rejected review does.
CREATE TRIGGER "queue_memory_intake_after_audit" AFTER UPDATE OF "review" ON "runs"
  FOR EACH ROW WHEN (
    NEW."review" = 'accepted' AND strpos(NEW."summary", '"audit":"rejected"') > 0 AND strpos(OLD."summary", '"audit":"rejected"') = 0
  ) EXECUTE FUNCTION "queue_memory_intake"();

-- "count_run" tallies every acceptance. These are the ones that no person made.
CREATE FUNCTION "tally_auto_accepted"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO "run_tallies" VALUES (NEW."organisation_id", pg_backend_pid() % 16, 'auto_accepted', 1)
  ON CONFLICT ("organisation_id", "shard", "name") DO UPDATE SET "value" = "run_tallies"."value" + 1;
  RETURN NULL;
END
$$;
CREATE TRIGGER "tally_auto_accepted" AFTER UPDATE OF "review" ON "runs"
  FOR EACH ROW WHEN (
    NEW."review" = 'accepted' AND OLD."review" IS NULL AND NEW."parent_id" IS NULL AND strpos(NEW."summary", '"autoAccepted":true') > 0
  ) EXECUTE FUNCTION "tally_auto_accepted"();
