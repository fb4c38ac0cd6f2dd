/** Content-addressed bytes. A digest is the SHA-256 of the content, in hex. */
export interface BlobStore {
  put(bytes: Uint8Array): Promise<string>;
  /** Throws when the blob is absent. */
  get(digest: string): Promise<Uint8Array>;
}
