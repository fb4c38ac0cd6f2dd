CREATE TABLE "memories" (
  "id" TEXT NOT NULL,
  "number" BIGSERIAL NOT NULL,
  "project_id" TEXT NOT NULL,
  "scope" TEXT NOT NULL,
  "status" TEXT NOT NULL,
  "kind" TEXT NOT NULL,
  "text" TEXT NOT NULL,
  "reason" TEXT,
  "digest" TEXT NOT NULL,
  "topic" TEXT,
  "replaces" TEXT,
  "files" TEXT NOT NULL DEFAULT '[]',
  "pinned" BOOLEAN NOT NULL DEFAULT false,
  "run_id" TEXT,
  "seq" INTEGER,
  "noted_at" TIMESTAMPTZ(3) NOT NULL,
  "doubt" TEXT,
  "successor_id" TEXT,
  "stale_in" TEXT,
  "changed_by" TEXT,
  "changed_at" TIMESTAMPTZ(3),
  CONSTRAINT "memories_pkey" PRIMARY KEY ("id")
);
CREATE UNIQUE INDEX "memories_run_id_seq_key" ON "memories"("run_id", "seq");
CREATE INDEX "memories_project_id_scope_status_number_idx" ON "memories"("project_id", "scope", "status", "number");
CREATE INDEX "memories_project_id_digest_idx" ON "memories"("project_id", "digest") WHERE "scope" = 'project';
CREATE INDEX "memories_project_id_topic_idx" ON "memories"("project_id", "topic") WHERE "topic" IS NOT NULL;
CREATE INDEX "memories_project_id_idx" ON "memories"("project_id") WHERE "pinned";
CREATE INDEX "memories_successor_id_idx" ON "memories"("successor_id") WHERE "successor_id" IS NOT NULL;

CREATE TABLE "memory_entries" (
  "number" BIGSERIAL NOT NULL,
  "memory_id" TEXT NOT NULL,
  "words" TSVECTOR NOT NULL,
  CONSTRAINT "memory_entries_pkey" PRIMARY KEY ("number")
);
CREATE UNIQUE INDEX "memory_entries_memory_id_key" ON "memory_entries"("memory_id");
-- With no pending list, which every search would have to read through.
CREATE INDEX "memory_entries_words_idx" ON "memory_entries" USING GIN ("words") WITH (fastupdate = off);

CREATE TABLE "memory_words" (
  "project_id" TEXT NOT NULL,
  "word" TEXT NOT NULL,
  "count" INTEGER NOT NULL,
  CONSTRAINT "memory_words_pkey" PRIMARY KEY ("project_id", "word")
);

-- Plain types, so that a backup can be restored where there is no pgvector.
CREATE TABLE "memory_vectors" (
  "number" BIGINT NOT NULL,
  "project_id" TEXT NOT NULL,
  "embedder" TEXT NOT NULL,
  "signs" BIT VARYING,
  "vector" REAL[],
  CONSTRAINT "memory_vectors_pkey" PRIMARY KEY ("number"),
  CONSTRAINT "memory_vectors_number_fkey" FOREIGN KEY ("number") REFERENCES "memory_entries"("number")
    ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE INDEX "memory_vectors_project_id_embedder_number_signs_idx" ON "memory_vectors"("project_id", "embedder", "number", "signs");

CREATE TABLE "memory_intake" (
  "run_id" TEXT NOT NULL,
  "project_id" TEXT NOT NULL,
  "head_seq" INTEGER NOT NULL,
  "for_project" BOOLEAN NOT NULL,
  CONSTRAINT "memory_intake_pkey" PRIMARY KEY ("run_id")
);

-- In the commit of a finish, a ruling or a review, so that no crash can part them from what they mean for memory.
CREATE FUNCTION "queue_memory_intake"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO "memory_intake" ("run_id", "project_id", "head_seq", "for_project")
  SELECT NEW."id", NEW."project_id", NEW."head_seq", bool_or(strpos("body", '"scope":"project"') > 0)
  FROM "events" WHERE "run_id" = NEW."id" AND "type" IN ('memory.recorded', 'child.reported') HAVING count(*) > 0
  ON CONFLICT ("run_id") DO UPDATE SET "head_seq" = excluded."head_seq", "for_project" = excluded."for_project";
  RETURN NULL;
END
$$;
CREATE TRIGGER "queue_memory_intake" AFTER UPDATE OF "verdict", "review" ON "runs"
  FOR EACH ROW WHEN ((NEW."verdict", NEW."review") IS DISTINCT FROM (OLD."verdict", OLD."review"))
  EXECUTE FUNCTION "queue_memory_intake"();
