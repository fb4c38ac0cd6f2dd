ALTER TABLE "runs" ADD COLUMN "agent_token_hash" TEXT;

CREATE UNIQUE INDEX "runs_agent_token_hash_key" ON "runs"("agent_token_hash");
