-- A token could do all that a lead can, and nothing that is kept for owners.
ALTER TABLE "api_tokens"
    ADD COLUMN "number" BIGSERIAL NOT NULL,
    ADD COLUMN "role" TEXT NOT NULL DEFAULT 'lead',
    ADD COLUMN "project_id" TEXT,
    ADD COLUMN "read_only" BOOLEAN NOT NULL DEFAULT false,
    ADD COLUMN "parent_id" TEXT,
    ADD COLUMN "made_by" TEXT,
    ADD COLUMN "expires_at" TIMESTAMPTZ(3),
    ADD COLUMN "revoked_at" TIMESTAMPTZ(3),
    ADD COLUMN "last_used_at" TIMESTAMPTZ(3);

UPDATE "api_tokens" SET "number" = ordered.place
FROM (SELECT "id", row_number() OVER (ORDER BY "created_at", "id") AS place FROM "api_tokens") AS ordered
WHERE ordered."id" = "api_tokens"."id";

UPDATE "api_tokens" SET "parent_id" = maker."id", "made_by" = maker."name"
FROM "api_tokens" AS maker WHERE maker."id" = "api_tokens"."owner_id";

UPDATE "api_tokens" SET "made_by" = "users"."name" FROM "users" WHERE "users"."id" = "api_tokens"."owner_id";

CREATE INDEX "api_tokens_organisation_id_number_idx" ON "api_tokens"("organisation_id", "number");
CREATE INDEX "api_tokens_parent_id_idx" ON "api_tokens"("parent_id");

ALTER TABLE "members" ADD COLUMN "number" BIGSERIAL NOT NULL;
CREATE INDEX "members_organisation_id_number_idx" ON "members"("organisation_id", "number");

ALTER TABLE "sessions" ADD COLUMN "organisation_id" TEXT;

ALTER TABLE "runs" ADD COLUMN "agent_token_by" TEXT;

CREATE TABLE "invitations" (
    "id" TEXT NOT NULL,
    "number" BIGSERIAL NOT NULL,
    "organisation_id" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "invited_by" TEXT NOT NULL,
    "inviter_id" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "invitations_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "invitations_organisation_id_fkey" FOREIGN KEY ("organisation_id") REFERENCES "organisations"("id")
        ON DELETE RESTRICT ON UPDATE CASCADE
);

CREATE UNIQUE INDEX "invitations_hash_key" ON "invitations"("hash");
CREATE UNIQUE INDEX "invitations_organisation_id_email_key" ON "invitations"("organisation_id", "email");

CREATE TABLE "audit_entries" (
    "id" TEXT NOT NULL,
    "number" BIGSERIAL NOT NULL,
    "organisation_id" TEXT NOT NULL,
    "project_id" TEXT,
    "at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "action" TEXT NOT NULL,
    "actor" TEXT NOT NULL,
    "party_id" TEXT NOT NULL,
    "address" TEXT,
    "target" TEXT,
    "detail" TEXT NOT NULL,

    CONSTRAINT "audit_entries_pkey" PRIMARY KEY ("id")
);

CREATE INDEX "audit_entries_organisation_id_number_idx" ON "audit_entries"("organisation_id", "number");
CREATE INDEX "audit_entries_organisation_id_action_number_idx" ON "audit_entries"("organisation_id", "action", "number");
CREATE INDEX "audit_entries_organisation_id_party_id_number_idx" ON "audit_entries"("organisation_id", "party_id", "number");
CREATE INDEX "audit_entries_organisation_id_target_number_idx" ON "audit_entries"("organisation_id", "target", "number");
