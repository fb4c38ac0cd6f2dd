CREATE TABLE "ablations" (
  "id" TEXT NOT NULL,
  "number" BIGSERIAL NOT NULL,
  "organisation_id" TEXT NOT NULL,
  "project_id" TEXT NOT NULL,
  "version" INTEGER NOT NULL,
  "components" TEXT NOT NULL,
  "waived_models" TEXT NOT NULL DEFAULT '[]',
  CONSTRAINT "ablations_pkey" PRIMARY KEY ("id")
);
CREATE INDEX "ablations_project_id_number_idx" ON "ablations"("project_id", "number");
