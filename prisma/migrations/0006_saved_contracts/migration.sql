ALTER TABLE "contract_versions" ADD COLUMN "directory" TEXT;
