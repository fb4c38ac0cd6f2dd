CREATE TABLE "harness_contents" (
  "project_id" TEXT NOT NULL,
  "digest" TEXT NOT NULL,
  "bytes" BYTEA NOT NULL,
  CONSTRAINT "harness_contents_pkey" PRIMARY KEY ("project_id", "digest")
);

CREATE TABLE "harness_versions" (
  "project_id" TEXT NOT NULL,
  "number" INTEGER NOT NULL,
  "parent" INTEGER NOT NULL,
  "digest" TEXT NOT NULL,
  "manifest" TEXT NOT NULL,
  "definition" TEXT NOT NULL,
  "message" TEXT NOT NULL,
  "saved_by" TEXT NOT NULL,
  "saved_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  CONSTRAINT "harness_versions_pkey" PRIMARY KEY ("project_id", "number")
);

CREATE TABLE "harness_switches" (
  "project_id" TEXT NOT NULL,
  "number" INTEGER NOT NULL,
  "previous" INTEGER NOT NULL,
  "version" INTEGER NOT NULL,
  "reason" TEXT,
  "switched_by" TEXT NOT NULL,
  "switched_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  CONSTRAINT "harness_switches_pkey" PRIMARY KEY ("project_id", "number")
);

CREATE TABLE "reflectors" (
  "project_id" TEXT NOT NULL,
  "model" TEXT NOT NULL,
  "after" TEXT NOT NULL,
  "usd" DOUBLE PRECISION NOT NULL,
  CONSTRAINT "reflectors_pkey" PRIMARY KEY ("project_id")
);

CREATE TABLE "reflections" (
  "run_id" TEXT NOT NULL,
  "number" BIGSERIAL NOT NULL,
  "project_id" TEXT NOT NULL,
  "state" TEXT NOT NULL DEFAULT 'queued',
  "due_at" TIMESTAMPTZ(3),
  "tries" INTEGER NOT NULL DEFAULT 0,
  "edits" TEXT NOT NULL DEFAULT '[]',
  "note" TEXT,
  "exposure" TEXT,
  "model" TEXT,
  "usd" DOUBLE PRECISION,
  "at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  CONSTRAINT "reflections_pkey" PRIMARY KEY ("run_id")
);
CREATE INDEX "reflections_project_id_number_idx" ON "reflections" ("project_id", "number");
CREATE INDEX "reflections_due_at_idx" ON "reflections" ("due_at");

-- In the commit of the finish or the review, so that no crash loses it.
CREATE FUNCTION "queue_reflection"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO "reflections" ("run_id", "project_id", "due_at")
  SELECT NEW."id", NEW."project_id", now() FROM "reflectors"
  WHERE "project_id" = NEW."project_id" AND strpos(NEW."summary", '"trial":{"evalId"') = 0
    AND ("after" = 'finish' OR ("after" = 'review' AND NEW."review" IS NOT NULL))
  ON CONFLICT DO NOTHING;
  IF FOUND THEN PERFORM pg_notify('belay_reflections', NEW."id"); END IF;
  RETURN NULL;
END
$$;
CREATE TRIGGER "queue_reflection" AFTER UPDATE OF "verdict", "review" ON "runs"
  FOR EACH ROW WHEN (
    NEW."parent_id" IS NULL AND NEW."verdict" IS NOT NULL
    AND (OLD."verdict" IS NULL OR NEW."review" IS DISTINCT FROM OLD."review")
  ) EXECUTE FUNCTION "queue_reflection"();
