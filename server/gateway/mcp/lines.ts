const NEWLINE = 0x0a;

/** Takes bytes as they arrive and gives whole lines. From the first line over `limit` on, it keeps nothing and returns false. */
export function lineReader(limit: number, onLine: (line: string) => void): (chunk: Buffer) => boolean {
  let pieces: Buffer[] = [];
  let size = 0;
  return (chunk) => {
    for (let start = 0; start < chunk.length && size <= limit;) {
      const found = chunk.indexOf(NEWLINE, start);
      const end = found < 0 ? chunk.length : found;
      pieces.push(chunk.subarray(start, end));
      size += end - start;
      start = end + 1;
      if (size > limit) pieces = [];
      else if (found >= 0) {
        const line = Buffer.concat(pieces).toString();
        [pieces, size] = [[], 0];
        onLine(line);
      }
    }
    return size <= limit;
  };
}
