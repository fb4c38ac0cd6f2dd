CREATE TABLE "review_comments" (
  "id" TEXT NOT NULL,
  "number" BIGSERIAL NOT NULL,
  "run_id" TEXT NOT NULL,
  "tree" TEXT NOT NULL,
  "path" TEXT,
  "line" INTEGER,
  "side" TEXT NOT NULL,
  "text" TEXT NOT NULL,
  "author_id" TEXT NOT NULL,
  "author_name" TEXT NOT NULL,
  "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  "edited_at" TIMESTAMPTZ(3),
  CONSTRAINT "review_comments_pkey" PRIMARY KEY ("id")
);
CREATE INDEX "review_comments_run_id_number_idx" ON "review_comments"("run_id", "number");

CREATE TABLE "review_visits" (
  "run_id" TEXT NOT NULL,
  "person_id" TEXT NOT NULL,
  "visit" TEXT NOT NULL,
  "active_ms" INTEGER NOT NULL,
  CONSTRAINT "review_visits_pkey" PRIMARY KEY ("run_id", "person_id", "visit")
);

CREATE TABLE "receipt_links" (
  "id" TEXT NOT NULL,
  "number" BIGSERIAL NOT NULL,
  "run_id" TEXT NOT NULL,
  "hash" TEXT NOT NULL,
  "created_by" TEXT NOT NULL,
  "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  "expires_at" TIMESTAMPTZ(3),
  "revoked_at" TIMESTAMPTZ(3),
  CONSTRAINT "receipt_links_pkey" PRIMARY KEY ("id")
);
CREATE UNIQUE INDEX "receipt_links_hash_key" ON "receipt_links"("hash");
CREATE INDEX "receipt_links_run_id_number_idx" ON "receipt_links"("run_id", "number");

CREATE TABLE "receipt_entries" (
  "number" BIGINT NOT NULL,
  "organisation_id" TEXT NOT NULL,
  "finished_at" TIMESTAMPTZ(3) NOT NULL,
  "changed" INTEGER NOT NULL,
  "not_verified" INTEGER NOT NULL,
  "terms" TEXT[] NOT NULL,
  CONSTRAINT "receipt_entries_pkey" PRIMARY KEY ("number")
);

-- Byte order, so that the terms of one kind lie together. Spare room in each page lets a block change without a new index entry.
CREATE TABLE "receipt_terms" (
  "organisation_id" TEXT COLLATE "C" NOT NULL,
  "term" TEXT COLLATE "C" NOT NULL,
  "block" INTEGER NOT NULL,
  "runs" BIT(1024) NOT NULL,
  CONSTRAINT "receipt_terms_pkey" PRIMARY KEY ("organisation_id", "term", "block")
) WITH (fillfactor = 70);

CREATE TABLE "receipt_intake" (
  "number" BIGINT NOT NULL,
  "run_id" TEXT NOT NULL,
  "organisation_id" TEXT NOT NULL,
  "head_seq" INTEGER NOT NULL,
  CONSTRAINT "receipt_intake_pkey" PRIMARY KEY ("number")
);
CREATE INDEX "receipt_intake_organisation_id_number_idx" ON "receipt_intake"("organisation_id", "number");

-- In the commit that issues, replaces or withdraws a receipt. Ordinary turns do not set "status", and never get here.
CREATE FUNCTION "queue_receipt_intake"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO "receipt_intake" VALUES (NEW."number", NEW."id", NEW."organisation_id", NEW."head_seq")
  ON CONFLICT ("number") DO UPDATE SET "head_seq" = excluded."head_seq";
  RETURN NULL;
END
$$;
CREATE TRIGGER "queue_receipt_intake" AFTER UPDATE OF "status" ON "runs"
  FOR EACH ROW WHEN ('finished' IN (NEW."status", OLD."status") AND NEW."head_seq" <> OLD."head_seq" AND NEW."parent_id" IS NULL)
  EXECUTE FUNCTION "queue_receipt_intake"();

INSERT INTO "receipt_intake"
SELECT "number", "id", "organisation_id", "head_seq" FROM "runs" WHERE "status" = 'finished' AND "parent_id" IS NULL;
