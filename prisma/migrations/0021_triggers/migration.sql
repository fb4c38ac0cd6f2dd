CREATE TABLE "triggers" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "number" BIGSERIAL NOT NULL,
  "organisation_id" TEXT NOT NULL,
  "project_id" TEXT NOT NULL,
  "name" TEXT NOT NULL,
  "text" TEXT NOT NULL,
  "definition" TEXT NOT NULL,
  "connection_id" TEXT,
  "target_version" INTEGER NOT NULL,
  "target_text" TEXT NOT NULL,
  "target_directory" TEXT,
  "target_stages" TEXT NOT NULL,
  "saved_by" TEXT NOT NULL,
  "saved_at" TIMESTAMPTZ(3) NOT NULL,
  "is_guest" BOOLEAN NOT NULL,
  "off_because" TEXT,
  "lost_rights" BOOLEAN NOT NULL DEFAULT false,
  "next_at" TIMESTAMPTZ(3),
  "sealed" TEXT,
  "old_secret_until" TIMESTAMPTZ(3)
);
CREATE UNIQUE INDEX "triggers_project_id_name_key" ON "triggers"("project_id", "name");
CREATE INDEX "triggers_connection_id_idx" ON "triggers"("connection_id");
CREATE INDEX "triggers_next_at_idx" ON "triggers"("next_at");

CREATE TABLE "trigger_firings" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "number" BIGSERIAL NOT NULL,
  "organisation_id" TEXT NOT NULL,
  "project_id" TEXT NOT NULL,
  "trigger_id" TEXT NOT NULL REFERENCES "triggers"("id") ON DELETE CASCADE ON UPDATE CASCADE,
  "key" TEXT NOT NULL,
  "kind" TEXT NOT NULL,
  "subject" TEXT NOT NULL,
  "facts" TEXT NOT NULL,
  "event" TEXT,
  "label_stands" BOOLEAN NOT NULL DEFAULT false,
  "is_echo" BOOLEAN NOT NULL DEFAULT false,
  "is_screened" BOOLEAN NOT NULL DEFAULT false,
  "status" TEXT NOT NULL,
  "detail" TEXT,
  "run_id" TEXT,
  "claim" INTEGER NOT NULL DEFAULT 0,
  "failures" INTEGER NOT NULL DEFAULT 0,
  "due_at" TIMESTAMPTZ(3),
  "admitted_at" TIMESTAMPTZ(3),
  "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE UNIQUE INDEX "trigger_firings_trigger_id_key_key" ON "trigger_firings"("trigger_id", "key");
CREATE INDEX "trigger_firings_project_id_number_idx" ON "trigger_firings"("project_id", "number");
CREATE INDEX "trigger_firings_trigger_id_status_subject_number_idx" ON "trigger_firings"("trigger_id", "status", "subject", "number");
CREATE INDEX "trigger_firings_trigger_id_admitted_at_idx" ON "trigger_firings"("trigger_id", "admitted_at");
CREATE INDEX "trigger_firings_run_id_idx" ON "trigger_firings"("run_id");
CREATE INDEX "trigger_firings_due_at_idx" ON "trigger_firings"("due_at");

CREATE FUNCTION "inbox_file"("firing" "trigger_firings") RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF "firing"."status" = 'failed' THEN
    PERFORM "inbox_put"("firing"."id", "firing"."project_id", NULL, 'firing', 5, NULL, NULL);
  ELSE
    DELETE FROM "inbox_items" WHERE "id" = "firing"."id";
  END IF;
END
$$;

CREATE TRIGGER "keep_inbox" AFTER UPDATE OF "status" ON "trigger_firings"
  FOR EACH ROW WHEN ('failed' IN (OLD."status", NEW."status")) EXECUTE FUNCTION "keep_inbox"();
CREATE TRIGGER "leave_inbox" AFTER DELETE ON "trigger_firings"
  FOR EACH ROW WHEN (OLD."status" = 'failed') EXECUTE FUNCTION "keep_inbox"();

-- A run that looked for work and found none needs no review.
CREATE FUNCTION "leave_out_idle_run"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF NOT (SELECT "inbox_json"("summary") -> 'foundNothing' IS NOT NULL FROM "runs" WHERE "id" = NEW."id") THEN
    RETURN NEW;
  END IF;
  DELETE FROM "inbox_items" WHERE "id" = NEW."id";
  RETURN NULL;
END
$$;
CREATE TRIGGER "leave_out_idle_run" BEFORE INSERT ON "inbox_items"
  FOR EACH ROW WHEN (NEW."kind" = 'receipt' AND NEW."id" = NEW."run_id") EXECUTE FUNCTION "leave_out_idle_run"();
