import { BelayError } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import { audited } from "@/server/database/audit";
import type { Database } from "@/server/database/connect";
import { UPLOAD_HOURS, uploadSchema, type Upload } from "@/server/run/upload";

const UPLOAD_MS = UPLOAD_HOURS * 3_600_000;

/** Gives the upload's id. The sweep of blobs removes the files of one that no run took up. */
export async function saveUpload(database: Database, organisationId: string, upload: Upload): Promise<string> {
  const id = newId("upl");
  await database.prisma.upload.deleteMany({ where: { expiresAt: { lt: new Date() } } });
  const expiresAt = new Date(Date.now() + UPLOAD_MS);
  const data = { id, organisationId, body: JSON.stringify(upload), expiresAt };
  await audited(database, { target: id }, (tx) => tx.upload.create({ data }));
  return id;
}

export async function findUpload({ prisma }: Database, organisationId: string, id: string): Promise<Upload> {
  const row = await prisma.upload.findFirst({ where: { id, organisationId, expiresAt: { gt: new Date() } } });
  if (row) return uploadSchema.parse(JSON.parse(row.body));
  throw new BelayError(
    "not_found",
    `There is no upload ${id}. One is kept for ${UPLOAD_HOURS} hours, so send it again.`,
  );
}
