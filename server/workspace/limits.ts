const MB = 1024 * 1024;

export const MAX_FILE_BYTES = 100 * MB;
/** The size of the files that one checkpoint adds or changes. */
export const MAX_CHECKPOINT_BYTES = 256 * MB;
export const MAX_CHECKPOINT_FILES = 50_000;
export const MAX_BASE_BYTES = 2048 * MB;
export const MAX_BASE_FILES = 200_000;
/** Above the limits of a base, so that the largest one still has room for work. */
export const MAX_WORKSPACE_BYTES = 2 * MAX_BASE_BYTES;
export const MAX_WORKSPACE_FILES = 2 * MAX_BASE_FILES;
/** For all the checks of one contract. */
export const MAX_HIDDEN_BYTES = 32 * MB;
export const MAX_HIDDEN_FILES = 2000;
export const MAX_UPLOAD_BYTES = MAX_BASE_BYTES;
export const MAX_FOLDER_DEPTH = 128;
export const MAX_IGNORE_FILE_BYTES = MB / 4;
export const MAX_BLOB_BYTES = 32 * MB;
export const MAX_SCAN_MS = 10 * 60_000;
export const MAX_GIT_MS = 10 * 60_000;

export function describeSize(bytes: number): string {
  if (bytes >= MB) return `${Number((bytes / MB).toFixed(1))} MB`;
  if (bytes >= 1024) return `${Number((bytes / 1024).toFixed(1))} KB`;
  return bytes === 1 ? "1 byte" : `${bytes} bytes`;
}
