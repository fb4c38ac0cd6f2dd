CREATE TABLE "improvements" (
  "id" TEXT NOT NULL,
  "number" BIGSERIAL NOT NULL,
  "organisation_id" TEXT NOT NULL,
  "project_id" TEXT NOT NULL,
  "suite" TEXT NOT NULL,
  "baseline" INTEGER NOT NULL,
  "terms" TEXT NOT NULL,
  "sealed_secrets" TEXT,
  "eval_id" TEXT,
  "stop" TEXT,
  "detail" TEXT,
  "due_at" TIMESTAMPTZ(3),
  "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  "finished_at" TIMESTAMPTZ(3),
  CONSTRAINT "improvements_pkey" PRIMARY KEY ("id")
);
CREATE INDEX "improvements_project_id_number_idx" ON "improvements"("project_id", "number");
CREATE INDEX "improvements_due_at_idx" ON "improvements"("due_at");

CREATE TABLE "improvement_rounds" (
  "improvement_id" TEXT NOT NULL,
  "number" INTEGER NOT NULL,
  "stage" TEXT NOT NULL DEFAULT 'mining',
  "weaknesses" TEXT NOT NULL DEFAULT '[]',
  "mining_eval_id" TEXT,
  "held_in_eval_id" TEXT,
  "held_out_eval_id" TEXT,
  CONSTRAINT "improvement_rounds_pkey" PRIMARY KEY ("improvement_id", "number"),
  CONSTRAINT "improvement_rounds_improvement_id_fkey" FOREIGN KEY ("improvement_id") REFERENCES "improvements"("id") ON DELETE RESTRICT ON UPDATE CASCADE
);

CREATE TABLE "proposals" (
  "id" TEXT NOT NULL,
  "number" BIGSERIAL NOT NULL,
  "organisation_id" TEXT NOT NULL,
  "project_id" TEXT NOT NULL,
  "improvement_id" TEXT NOT NULL,
  "round" INTEGER NOT NULL,
  "place" INTEGER NOT NULL,
  "status" TEXT NOT NULL,
  "ground" TEXT,
  "reason" TEXT,
  "reply" TEXT,
  "body" TEXT,
  "version" INTEGER,
  "results" TEXT NOT NULL DEFAULT '{}',
  "usd" DOUBLE PRECISION,
  "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  "decided_at" TIMESTAMPTZ(3),
  CONSTRAINT "proposals_pkey" PRIMARY KEY ("id"),
  CONSTRAINT "proposals_improvement_id_fkey" FOREIGN KEY ("improvement_id") REFERENCES "improvements"("id") ON DELETE RESTRICT ON UPDATE CASCADE
);
CREATE UNIQUE INDEX "proposals_improvement_id_round_place_key" ON "proposals"("improvement_id", "round", "place");
CREATE INDEX "proposals_project_id_number_idx" ON "proposals"("project_id", "number");

CREATE TABLE "proposer_skills" (
  "number" BIGSERIAL NOT NULL,
  "organisation_id" TEXT NOT NULL,
  "project_id" TEXT NOT NULL,
  "suite" TEXT NOT NULL,
  "name" TEXT NOT NULL,
  "version" INTEGER NOT NULL,
  "text" TEXT NOT NULL,
  "saved_by" TEXT NOT NULL,
  "proposal_id" TEXT,
  "saved_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  CONSTRAINT "proposer_skills_pkey" PRIMARY KEY ("project_id", "suite", "name", "version")
);

CREATE FUNCTION "tell_improvement"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE "improvements" SET "due_at" = date_trunc('milliseconds', now()) WHERE "due_at" IS NOT NULL AND "eval_id" = NEW."id";
  IF FOUND THEN PERFORM pg_notify('belay_improvements', NEW."id"); END IF;
  RETURN NULL;
END
$$;
CREATE TRIGGER "tell_improvement" AFTER UPDATE OF "finished_at" ON "evals"
  FOR EACH ROW WHEN (NEW."finished_at" IS NOT NULL) EXECUTE FUNCTION "tell_improvement"();
