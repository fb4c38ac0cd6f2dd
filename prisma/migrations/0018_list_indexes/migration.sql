CREATE INDEX "runs_awaiting_review_idx" ON "runs"("organisation_id", "number")
  WHERE "status" = 'finished' AND "review" IS NULL AND "parent_id" IS NULL AND "rollback_of" IS NULL AND "pruned_at" IS NULL;
CREATE INDEX "contract_versions_project_id_created_at_idx" ON "contract_versions"("project_id", "created_at");
CREATE INDEX "metric_days_organisation_id_shape_contract_day_idx" ON "metric_days"("organisation_id", "shape", "contract", "day");
