ALTER TABLE "runs" ADD COLUMN "for_delivery" TEXT;

CREATE TABLE "deliveries" (
  "id" TEXT NOT NULL,
  "number" BIGSERIAL NOT NULL,
  "organisation_id" TEXT NOT NULL,
  "project_id" TEXT NOT NULL,
  "run_id" TEXT NOT NULL,
  "state" TEXT NOT NULL DEFAULT 'working',
  "waits_for" TEXT,
  "moves" TEXT NOT NULL DEFAULT '[]',
  "version" INTEGER NOT NULL DEFAULT 0,
  "connection_id" TEXT,
  "branch" TEXT,
  "target" TEXT,
  "pull_number" INTEGER,
  "merged_commit" TEXT,
  "turn" TEXT,
  "failures" INTEGER NOT NULL DEFAULT 0,
  "not_before" TIMESTAMPTZ(3),
  "due_at" TIMESTAMPTZ(3),
  "woken" BOOLEAN NOT NULL DEFAULT true,
  "lease_epoch" INTEGER NOT NULL DEFAULT 0,
  "lease_holder" BIGINT,
  "lease_expires_at" TIMESTAMPTZ(3),
  "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  CONSTRAINT "deliveries_pkey" PRIMARY KEY ("id")
);
CREATE UNIQUE INDEX "deliveries_turn_key" ON "deliveries"("turn");
CREATE INDEX "deliveries_organisation_id_number_idx" ON "deliveries"("organisation_id", "number");
CREATE INDEX "deliveries_organisation_id_state_number_idx" ON "deliveries"("organisation_id", "state", "number");
CREATE INDEX "deliveries_connection_id_pull_number_idx" ON "deliveries"("connection_id", "pull_number");
CREATE INDEX "deliveries_connection_id_merged_commit_idx" ON "deliveries"("connection_id", "merged_commit");
CREATE INDEX "deliveries_run_id_idx" ON "deliveries"("run_id");
CREATE INDEX "deliveries_due_at_idx" ON "deliveries"("due_at") WHERE "due_at" IS NOT NULL;

CREATE TABLE "delivery_runs" (
  "run_id" TEXT NOT NULL,
  "delivery_id" TEXT NOT NULL,
  CONSTRAINT "delivery_runs_pkey" PRIMARY KEY ("run_id", "delivery_id"),
  CONSTRAINT "delivery_runs_delivery_id_fkey" FOREIGN KEY ("delivery_id") REFERENCES "deliveries"("id")
    ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE INDEX "delivery_runs_delivery_id_idx" ON "delivery_runs"("delivery_id");

CREATE TABLE "watched_targets" (
  "connection_id" TEXT NOT NULL,
  "target" TEXT NOT NULL,
  "project_id" TEXT NOT NULL,
  "head" TEXT NOT NULL,
  "until" TIMESTAMPTZ(3) NOT NULL,
  "due_at" TIMESTAMPTZ(3),
  CONSTRAINT "watched_targets_pkey" PRIMARY KEY ("connection_id", "target")
);
CREATE INDEX "watched_targets_due_at_idx" ON "watched_targets"("due_at");

-- A back-off outlasts the news, so that no webhook or review makes Belay ask a forge sooner than it allowed.
CREATE FUNCTION "wake_deliveries"("ids" TEXT[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  UPDATE "deliveries" SET "woken" = true, "due_at" = date_trunc('milliseconds', greatest(now(), "not_before"))
  WHERE "id" = ANY("ids");
  IF FOUND THEN PERFORM pg_notify('belay_deliveries', ''); END IF;
END
$$;

CREATE FUNCTION "wake_deliveries_of_run"() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  "own_id" TEXT := 'dlv_' || substr(NEW."id", 5);
BEGIN
  -- An eval's trial is never delivered.
  IF NEW."status" = 'finished' AND strpos(NEW."summary", '"delivers":true') > 0 AND strpos(NEW."summary", '"trial":{"evalId"') = 0
    AND NOT EXISTS (SELECT FROM "delivery_runs" WHERE "run_id" = NEW."id")
  THEN
    INSERT INTO "deliveries" ("id", "organisation_id", "project_id", "run_id")
    VALUES ("own_id", NEW."organisation_id", NEW."project_id", NEW."id");
    INSERT INTO "delivery_runs" VALUES (NEW."id", "own_id");
  END IF;
  PERFORM "wake_deliveries"(array_agg("id"))
  FROM "delivery_runs" JOIN "deliveries" ON "id" = "delivery_id"
  WHERE "delivery_runs"."run_id" = NEW."id" AND "state" IN ('waiting', 'working', 'open', 'needs_person')
  HAVING count(*) > 0;
  RETURN NULL;
END
$$;

-- In the commit of a finish, a ruling, a review or the end of a pause. A run's ordinary turns never set it off.
CREATE TRIGGER "wake_deliveries" AFTER UPDATE OF "status", "verdict", "review" ON "runs"
  FOR EACH ROW WHEN (
    (NEW."status" = 'finished' OR OLD."status" = 'paused')
    AND (NEW."status", NEW."verdict", NEW."review") IS DISTINCT FROM (OLD."status", OLD."verdict", OLD."review")
  ) EXECUTE FUNCTION "wake_deliveries_of_run"();

CREATE FUNCTION "inbox_file"("delivery" "deliveries") RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF "delivery"."state" = 'needs_person' THEN
    PERFORM "inbox_put"("delivery"."id", "delivery"."project_id", "delivery"."run_id", 'delivery', 5, NULL, NULL);
  ELSE
    DELETE FROM "inbox_items" WHERE "id" = "delivery"."id";
  END IF;
END
$$;

CREATE TRIGGER "keep_inbox" AFTER UPDATE OF "state" ON "deliveries"
  FOR EACH ROW WHEN (NEW."state" <> OLD."state") EXECUTE FUNCTION "keep_inbox"();

-- A run that only verifies a rebased result takes no review.
CREATE FUNCTION "skip_verifications"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF EXISTS (SELECT FROM "runs" WHERE "id" = NEW."id" AND "for_delivery" IS NOT NULL) THEN RETURN NULL; END IF;
  RETURN NEW;
END
$$;

CREATE TRIGGER "skip_verifications" BEFORE INSERT ON "inbox_items"
  FOR EACH ROW WHEN (NEW."kind" = 'receipt') EXECUTE FUNCTION "skip_verifications"();
