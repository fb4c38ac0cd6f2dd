CREATE TABLE "lessons" (
  "id" TEXT NOT NULL,
  "number" BIGSERIAL NOT NULL,
  "organisation_id" TEXT NOT NULL,
  "project_id" TEXT NOT NULL,
  "pattern_key" TEXT NOT NULL,
  "title" TEXT NOT NULL,
  "step" TEXT NOT NULL,
  "text" TEXT NOT NULL,
  "change" TEXT NOT NULL,
  "before" TEXT NOT NULL,
  "adopted_by" TEXT NOT NULL,
  "adopted_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  "withdrawn_at" TIMESTAMPTZ(3),
  CONSTRAINT "lessons_pkey" PRIMARY KEY ("id")
);
CREATE INDEX "lessons_project_id_number_idx" ON "lessons"("project_id", "number");

CREATE TABLE "lesson_dismissals" (
  "organisation_id" TEXT NOT NULL,
  "project_id" TEXT NOT NULL,
  "pattern_key" TEXT NOT NULL,
  "dismissed_at" TIMESTAMPTZ(3) NOT NULL,
  CONSTRAINT "lesson_dismissals_pkey" PRIMARY KEY ("project_id", "pattern_key")
);
