ALTER TABLE "runs" ADD COLUMN "parent_id" TEXT, ADD COLUMN "root_id" TEXT,
  ADD COLUMN "cancelled" BOOLEAN NOT NULL DEFAULT false;
CREATE INDEX "runs_parent_id_idx" ON "runs"("parent_id");
CREATE INDEX "runs_root_id_idx" ON "runs"("root_id");

-- A child's finish and its parent's signal are one commit, so no crash can leave a parent waiting for ever.
CREATE FUNCTION "tell_parent"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE "runs" SET "due_at" = date_trunc('milliseconds', now()) WHERE "id" = NEW."parent_id";
  INSERT INTO "signals" ("id", "run_id", "body")
  VALUES ('ended-' || NEW."id", NEW."parent_id", json_build_object('type', 'child.ended', 'childId', NEW."id")::text)
  ON CONFLICT DO NOTHING;
  PERFORM pg_notify('belay_due', NEW."parent_id");
  RETURN NULL;
END
$$;
CREATE TRIGGER "tell_parent" AFTER UPDATE OF "status" ON "runs"
  FOR EACH ROW WHEN (NEW."parent_id" IS NOT NULL AND NEW."status" = 'finished' AND OLD."status" <> 'finished')
  EXECUTE FUNCTION "tell_parent"();
