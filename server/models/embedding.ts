export interface Embedder {
  /** As the operator named it. */
  id: string;
  /** Differs whenever its vectors may: with the model, and with the server. */
  key: string;
  /** One vector for each text. */
  embed(texts: string[], signal: AbortSignal): Promise<ArrayLike<number>[]>;
}
