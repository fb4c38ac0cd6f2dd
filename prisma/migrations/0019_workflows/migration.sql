ALTER TABLE "runs" ADD COLUMN "workflow" TEXT, ADD COLUMN "offered" BOOLEAN NOT NULL DEFAULT false;
CREATE INDEX "runs_project_id_workflow_number_idx" ON "runs"("project_id", "workflow", "number") WHERE "workflow" IS NOT NULL;

CREATE TABLE "workflow_actions" (
  "id" TEXT NOT NULL,
  "organisation_id" TEXT NOT NULL,
  "project_id" TEXT NOT NULL,
  "run_id" TEXT NOT NULL,
  "kind" TEXT NOT NULL,
  "request" TEXT NOT NULL,
  "offered_run_id" TEXT,
  "status" TEXT NOT NULL DEFAULT 'pending',
  "waits_for" TEXT,
  "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  "due_at" TIMESTAMPTZ(3),
  CONSTRAINT "workflow_actions_pkey" PRIMARY KEY ("id")
);
CREATE INDEX "workflow_actions_run_id_idx" ON "workflow_actions"("run_id");
CREATE INDEX "workflow_actions_due_at_idx" ON "workflow_actions"("due_at");

-- The run of a stage is a child, which the inbox leaves out, but for the time that a delivery waits for its review.
CREATE FUNCTION "offer_stage"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF NEW."offered" AND NEW."review" IS NULL THEN
    PERFORM "inbox_put"(NEW."id", NEW."project_id", NEW."id", 'receipt',
      CASE NEW."verdict" WHEN 'verified' THEN 7 ELSE 6 END,
      ("inbox_json"(NEW."summary") ->> 'finishedAt')::timestamptz, NULL);
  ELSIF NEW."review" IS NULL THEN
    DELETE FROM "inbox_items" WHERE "id" = NEW."id";
  END IF;
  RETURN NULL;
END
$$;
-- Triggers fire in the order of their names, so this one comes after "keep_inbox".
CREATE TRIGGER "offer_stage" AFTER UPDATE OF "offered", "verdict" ON "runs"
  FOR EACH ROW WHEN ((NEW."offered" OR OLD."offered") AND (NEW."offered", NEW."verdict") IS DISTINCT FROM (OLD."offered", OLD."verdict"))
  EXECUTE FUNCTION "offer_stage"();
