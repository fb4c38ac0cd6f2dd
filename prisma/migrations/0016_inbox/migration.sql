CREATE TABLE "inbox_items" (
  "id" TEXT NOT NULL,
  "number" BIGSERIAL NOT NULL,
  "organisation_id" TEXT NOT NULL,
  "project_id" TEXT NOT NULL,
  "run_id" TEXT,
  "kind" TEXT NOT NULL,
  "rank" INTEGER NOT NULL,
  "since" TIMESTAMPTZ(3) NOT NULL,
  "expires_at" TIMESTAMPTZ(3),
  "assignee_id" TEXT,
  CONSTRAINT "inbox_items_pkey" PRIMARY KEY ("id"),
  CONSTRAINT "inbox_items_assignee_id_fkey" FOREIGN KEY ("assignee_id") REFERENCES "members"("id")
    ON DELETE SET NULL ON UPDATE CASCADE
);

-- Postgres refuses the escapes of NUL and of half a surrogate pair anywhere in a document. The fields read here have none.
CREATE FUNCTION "inbox_json"("body" TEXT) RETURNS json LANGUAGE sql IMMUTABLE
RETURN replace("body", E'\\u', E'\\/')::json;

-- An item that changes, such as a receipt after a ruling, keeps its assignee.
CREATE FUNCTION "inbox_put"(TEXT, TEXT, TEXT, TEXT, INTEGER, TIMESTAMPTZ, TIMESTAMPTZ) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO "inbox_items" ("id", "organisation_id", "project_id", "run_id", "kind", "rank", "since", "expires_at")
  SELECT $1, "organisation_id", "id", $3, $4, $5, coalesce($6, now()), $7 FROM "projects" WHERE "id" = $2
  ON CONFLICT ("id") DO UPDATE
  SET "run_id" = excluded."run_id", "kind" = excluded."kind", "rank" = excluded."rank", "expires_at" = excluded."expires_at",
      "since" = CASE WHEN "inbox_items"."kind" = excluded."kind" THEN "inbox_items"."since" ELSE excluded."since" END;
END
$$;

-- Each of these four says whether a row waits for a person, and with what rank. docs/inbox.md states the ranks.

CREATE FUNCTION "inbox_file"("effect" "effects") RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF "effect"."state" IN ('unknown', 'unconfirmed') THEN
    PERFORM "inbox_put"("effect"."id", "project_id", "id", 'effect', 1,
      ("inbox_json"("effect"."body") ->> 'movedAt')::timestamptz, NULL)
    FROM "runs" WHERE "id" = "effect"."run_id";
  ELSE
    DELETE FROM "inbox_items" WHERE "id" = "effect"."id";
  END IF;
END
$$;

CREATE FUNCTION "inbox_file"("approval" "approvals") RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  "asked" json;
BEGIN
  IF "approval"."status" = 'pending' THEN
    "asked" := "inbox_json"("approval"."request");
    PERFORM "inbox_put"("approval"."id", "project_id", "id",
      CASE WHEN "asked" ->> 'kind' IN ('question', 'plan') THEN "asked" ->> 'kind' ELSE 'approval' END,
      CASE "asked" ->> 'risk' WHEN 'irreversible' THEN 2 WHEN 'external' THEN 3 ELSE 4 END,
      "approval"."requested_at", "approval"."expires_at")
    FROM "runs" WHERE "id" = "approval"."run_id";
  ELSE
    DELETE FROM "inbox_items" WHERE "id" = "approval"."id";
  END IF;
END
$$;

CREATE FUNCTION "inbox_file"("run" "runs") RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF "run"."status" = 'finished' AND num_nonnulls("run"."review", "run"."parent_id", "run"."rollback_of", "run"."pruned_at") = 0 THEN
    PERFORM "inbox_put"("run"."id", "run"."project_id", "run"."id", 'receipt',
      CASE "run"."verdict" WHEN 'verified' THEN 7 ELSE 6 END,
      ("inbox_json"("run"."summary") ->> 'finishedAt')::timestamptz, NULL);
  ELSIF "run"."status" = 'paused' AND "run"."parent_id" IS NULL THEN
    PERFORM "inbox_put"("run"."id", "run"."project_id", "run"."id", 'paused', 5, "run"."leased_at", NULL);
  ELSIF "run"."status" = 'waiting' AND "inbox_json"("run"."summary") -> 'cap' IS NOT NULL THEN
    PERFORM "inbox_put"("run"."id", "run"."project_id", "run"."id", 'cap', 5, "run"."leased_at", NULL);
  ELSE
    DELETE FROM "inbox_items" WHERE "id" = "run"."id";
  END IF;
END
$$;

CREATE FUNCTION "inbox_file"("memory" "memories") RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  IF "memory"."scope" = 'project' AND "memory"."status" = 'waiting' THEN
    PERFORM "inbox_put"("memory"."id", "memory"."project_id", "memory"."run_id", 'memory', 8, "memory"."noted_at", NULL);
  ELSE
    DELETE FROM "inbox_items" WHERE "id" = "memory"."id";
  END IF;
END
$$;

CREATE FUNCTION "keep_inbox"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF TG_OP = 'DELETE' THEN
    DELETE FROM "inbox_items" WHERE "id" = OLD."id";
  ELSE
    PERFORM "inbox_file"(NEW);
  END IF;
  RETURN NULL;
END
$$;

-- In the commit that begins or ends the wait. A run's ordinary turns set off none of them.
CREATE TRIGGER "keep_inbox" AFTER INSERT OR DELETE OR UPDATE OF "state", "run_id" ON "effects"
  FOR EACH ROW EXECUTE FUNCTION "keep_inbox"();
CREATE TRIGGER "keep_inbox" AFTER INSERT OR DELETE OR UPDATE OF "status", "expires_at" ON "approvals"
  FOR EACH ROW EXECUTE FUNCTION "keep_inbox"();
CREATE TRIGGER "keep_inbox" AFTER DELETE OR UPDATE OF "scope", "status" ON "memories"
  FOR EACH ROW EXECUTE FUNCTION "keep_inbox"();
CREATE TRIGGER "enter_inbox" AFTER INSERT ON "memories"
  FOR EACH ROW WHEN (NEW."status" = 'waiting') EXECUTE FUNCTION "keep_inbox"();
CREATE TRIGGER "enter_inbox" AFTER INSERT OR DELETE ON "runs"
  FOR EACH ROW EXECUTE FUNCTION "keep_inbox"();
CREATE TRIGGER "keep_inbox" AFTER UPDATE OF "status", "verdict", "review", "pruned_at" ON "runs"
  FOR EACH ROW WHEN (
    (NEW."status", NEW."verdict", NEW."review", NEW."pruned_at") IS DISTINCT FROM (OLD."status", OLD."verdict", OLD."review", OLD."pruned_at")
  ) EXECUTE FUNCTION "keep_inbox"();

SELECT "inbox_file"("effects") FROM "effects" WHERE "state" IN ('unknown', 'unconfirmed') ORDER BY "number";
SELECT "inbox_file"("approvals") FROM "approvals" WHERE "status" = 'pending' ORDER BY "number";
SELECT "inbox_file"("runs") FROM "runs" WHERE "review" IS NULL AND "status" IN ('finished', 'paused', 'waiting') ORDER BY "number";
SELECT "inbox_file"("memories") FROM "memories" WHERE "status" = 'waiting' ORDER BY "number";

CREATE INDEX "inbox_items_organisation_id_rank_since_number_idx" ON "inbox_items"("organisation_id", "rank", "since", "number");
CREATE INDEX "inbox_items_organisation_id_kind_rank_since_number_idx" ON "inbox_items"("organisation_id", "kind", "rank", "since", "number");
CREATE INDEX "inbox_items_project_id_rank_since_number_idx" ON "inbox_items"("project_id", "rank", "since", "number");
CREATE INDEX "inbox_items_assignee_id_rank_since_number_idx" ON "inbox_items"("assignee_id", "rank", "since", "number") WHERE "assignee_id" IS NOT NULL;
