ALTER TABLE "blobs" RENAME COLUMN "created_at" TO "put_at";
ALTER TABLE "blobs" ALTER COLUMN "bytes" DROP NOT NULL, ADD COLUMN "size" INTEGER, ADD COLUMN "object_key" TEXT;
UPDATE "blobs" SET "size" = octet_length("bytes");
ALTER TABLE "blobs" ALTER COLUMN "size" SET NOT NULL;

CREATE TABLE "loose_objects" (
  "key" TEXT NOT NULL,
  "delete_at" TIMESTAMPTZ(3) NOT NULL,
  CONSTRAINT "loose_objects_pkey" PRIMARY KEY ("key")
);

CREATE TABLE "run_blobs" (
  "run_id" TEXT NOT NULL,
  "digest" TEXT NOT NULL,
  CONSTRAINT "run_blobs_pkey" PRIMARY KEY ("run_id", "digest")
);
CREATE INDEX "run_blobs_digest_idx" ON "run_blobs"("digest");

ALTER TABLE "runs" ADD COLUMN "blobs_listed_seq" INTEGER NOT NULL DEFAULT 0, ADD COLUMN "pruned_at" TIMESTAMPTZ(3);

ALTER TABLE "projects"
  ADD COLUMN "daily_usd" DOUBLE PRECISION,
  ADD COLUMN "monthly_usd" DOUBLE PRECISION,
  ADD COLUMN "concurrency" INTEGER;

ALTER TABLE "runs"
  ADD COLUMN "spent_usd" DOUBLE PRECISION NOT NULL DEFAULT 0,
  ADD COLUMN "reserved_usd" DOUBLE PRECISION NOT NULL DEFAULT 0,
  ADD COLUMN "capped" BOOLEAN NOT NULL DEFAULT false,
  ADD COLUMN "leased_at" TIMESTAMPTZ(3);
UPDATE "runs" SET "spent_usd" = "usd" WHERE "usd" > 0;
DROP INDEX "runs_due_at_idx";
CREATE INDEX "runs_project_id_due_at_idx" ON "runs" ("project_id", "due_at");
CREATE INDEX "runs_project_id_leased_at_idx" ON "runs" ("project_id", "leased_at");
CREATE INDEX "runs_project_id_lease_holder_idx" ON "runs" ("project_id", "lease_holder");

CREATE TABLE "spend_days" (
  "project_id" TEXT NOT NULL,
  "day" DATE NOT NULL,
  "shard" INTEGER NOT NULL,
  "usd" DOUBLE PRECISION NOT NULL,
  CONSTRAINT "spend_days_pkey" PRIMARY KEY ("project_id", "day", "shard")
);

-- Connections write to different shards, so that the commits of one project's runs do not queue for one row.
CREATE FUNCTION "book_spend"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO "spend_days" ("project_id", "day", "shard", "usd")
  VALUES (NEW."project_id", (now() AT TIME ZONE 'UTC')::date, pg_backend_pid() % 127, NEW."spent_usd" - OLD."spent_usd")
  ON CONFLICT ("project_id", "day", "shard") DO UPDATE SET "usd" = "spend_days"."usd" + excluded."usd";
  RETURN NULL;
END
$$;
CREATE TRIGGER "book_spend" AFTER UPDATE OF "spent_usd" ON "runs"
  FOR EACH ROW WHEN (NEW."spent_usd" > OLD."spent_usd") EXECUTE FUNCTION "book_spend"();

ALTER TABLE "runs" ADD COLUMN "fork_of" TEXT;
CREATE INDEX "runs_fork_of_idx" ON "runs"("fork_of");
