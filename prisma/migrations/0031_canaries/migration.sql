CREATE TABLE "canaries" (
  "id" TEXT NOT NULL,
  "number" BIGSERIAL NOT NULL,
  "organisation_id" TEXT NOT NULL,
  "project_id" TEXT NOT NULL,
  "version" INTEGER NOT NULL,
  "baseline" INTEGER NOT NULL,
  "share" INTEGER NOT NULL,
  "runs" INTEGER NOT NULL,
  "once_held" TEXT NOT NULL,
  "proposal_id" TEXT,
  "status" TEXT NOT NULL DEFAULT 'running',
  "question" TEXT,
  "started_by" TEXT NOT NULL,
  "started_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  "ended_by" TEXT,
  "ended_at" TIMESTAMPTZ(3),
  "reason" TEXT,
  "dismissed_by" TEXT,
  CONSTRAINT "canaries_pkey" PRIMARY KEY ("id")
);
CREATE INDEX "canaries_project_id_number_idx" ON "canaries"("project_id", "number");
CREATE UNIQUE INDEX "canaries_project_id_key" ON "canaries"("project_id") WHERE "ended_at" IS NULL;

CREATE TABLE "canary_runs" (
  "run_id" TEXT NOT NULL,
  "number" BIGSERIAL NOT NULL,
  "canary_id" TEXT NOT NULL,
  "side" TEXT NOT NULL,
  "outcome" TEXT,
  "claim" INTEGER NOT NULL DEFAULT 0,
  "due_at" TIMESTAMPTZ(3),
  CONSTRAINT "canary_runs_pkey" PRIMARY KEY ("run_id")
);
CREATE INDEX "canary_runs_canary_id_number_idx" ON "canary_runs"("canary_id", "number");
CREATE INDEX "canary_runs_due_at_idx" ON "canary_runs"("due_at") WHERE "due_at" IS NOT NULL;

-- In the commit that finishes, rules on, reviews or audits a run. The new claim fences out a worker that read it before.
CREATE FUNCTION "tell_canary"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE "canary_runs" SET "due_at" = date_trunc('milliseconds', now()), "claim" = "claim" + 1
  WHERE "run_id" = NEW."id" AND EXISTS (SELECT FROM "canaries" WHERE "id" = "canary_id" AND "ended_at" IS NULL);
  IF FOUND THEN PERFORM pg_notify('belay_canaries', NEW."id"); END IF;
  RETURN NULL;
END
$$;
CREATE TRIGGER "tell_canary" AFTER UPDATE OF "status", "verdict", "review" ON "runs"
  FOR EACH ROW WHEN (
    'finished' IN (NEW."status", OLD."status") AND NEW."head_seq" <> OLD."head_seq" AND num_nonnulls(NEW."parent_id", NEW."eval_id") = 0
  ) EXECUTE FUNCTION "tell_canary"();

-- Whatever makes a version current ends the canary, whose other side would be gone.
CREATE FUNCTION "end_canary"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE "canaries"
  SET "status" = CASE "version" WHEN NEW."version" THEN 'promoted' ELSE 'overtaken' END, "question" = NULL,
      "ended_by" = NEW."switched_by", "ended_at" = now(), "reason" = NEW."reason"
  WHERE "project_id" = NEW."project_id" AND "ended_at" IS NULL;
  RETURN NULL;
END
$$;
CREATE TRIGGER "end_canary" AFTER INSERT ON "harness_switches" FOR EACH ROW EXECUTE FUNCTION "end_canary"();

CREATE FUNCTION "inbox_file"("canary" "canaries") RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF "canary"."status" IN ('waiting', 'rolled_back', 'overtaken') AND "canary"."dismissed_by" IS NULL THEN
    PERFORM "inbox_put"("canary"."id", "canary"."project_id", NULL, 'canary', 5, NULL, NULL);
  ELSE
    DELETE FROM "inbox_items" WHERE "id" = "canary"."id";
  END IF;
END
$$;
CREATE TRIGGER "keep_inbox" AFTER DELETE OR UPDATE OF "status", "dismissed_by" ON "canaries"
  FOR EACH ROW EXECUTE FUNCTION "keep_inbox"();

CREATE TABLE "promotions" (
  "proposal_id" TEXT NOT NULL,
  "project_id" TEXT NOT NULL,
  "decision" TEXT NOT NULL,
  "canary_id" TEXT,
  "reason" TEXT,
  "decided_by" TEXT NOT NULL,
  "decided_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  CONSTRAINT "promotions_pkey" PRIMARY KEY ("proposal_id")
);

-- Making an accepted proposal's version current promotes it, by whichever door.
CREATE FUNCTION "note_promotion"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO "promotions" ("proposal_id", "project_id", "decision", "reason", "decided_by")
  SELECT "id", "project_id", 'promoted', NEW."reason", NEW."switched_by" FROM "proposals"
  WHERE "project_id" = NEW."project_id" AND "version" = NEW."version" AND "status" = 'accepted'
  ON CONFLICT DO NOTHING;
  RETURN NULL;
END
$$;
CREATE TRIGGER "note_promotion" AFTER INSERT ON "harness_switches" FOR EACH ROW EXECUTE FUNCTION "note_promotion"();

CREATE FUNCTION "inbox_file"("proposal" "proposals") RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF "proposal"."status" = 'accepted' AND NOT EXISTS (SELECT FROM "promotions" WHERE "proposal_id" = "proposal"."id") THEN
    PERFORM "inbox_put"("proposal"."id", "proposal"."project_id", NULL, 'proposal', 8, "proposal"."decided_at", NULL);
  ELSE
    DELETE FROM "inbox_items" WHERE "id" = "proposal"."id";
  END IF;
END
$$;
CREATE TRIGGER "keep_inbox" AFTER DELETE OR UPDATE OF "status" ON "proposals" FOR EACH ROW EXECUTE FUNCTION "keep_inbox"();

CREATE FUNCTION "leave_inbox_once_decided"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM "inbox_items" WHERE "id" = NEW."proposal_id";
  RETURN NULL;
END
$$;
CREATE TRIGGER "leave_inbox" AFTER INSERT ON "promotions" FOR EACH ROW EXECUTE FUNCTION "leave_inbox_once_decided"();
