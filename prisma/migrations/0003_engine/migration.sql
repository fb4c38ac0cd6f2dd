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
