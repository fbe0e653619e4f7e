import { createWriteStream, renameSync, rmSync, statSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';

/** Streams text to a file, which is replaced only once the text is whole; `-` is stdout. */
export async function writeText(path: string, text: () => Iterable<string>): Promise<void> {
  if (path === '-') return pipeline(text(), process.stdout, { end: false });
  if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) return pipeline(text(), createWriteStream(path));
  const part = `${path}.${process.pid}.part`;
  try {
    await pipeline(text(), createWriteStream(part));
    renameSync(part, path);
  } finally {
    rmSync(part, { force: true });
  }
}
