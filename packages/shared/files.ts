import { createReadStream } from 'node:fs';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { DecodeStream } from 'encoding-sniffer';
import { InputError, unreadable } from './errors.ts';
import { LIMITS } from './limits.ts';

/** A file's bytes; `-` is stdin, and a name that ends in .gz is unzipped. */
function openBytes(path: string): Readable {
  if (path === '-') return process.stdin;
  return unzipped(path, createReadStream(path, { highWaterMark: 1 << 18 }));
}

export function unzipped(path: string, bytes: Readable): Readable {
  return /\.gz$/i.test(path) ? pipeline(bytes, createGunzip({ chunkSize: 1 << 18 }), () => {}) : bytes;
}

/** Text in chunks: UTF-8 unless a byte-order mark says otherwise. */
export async function* decode(path: string, bytes: Readable): AsyncGenerator<string> {
  try {
    yield* pipeline(bytes, new DecodeStream({ defaultEncoding: 'utf-8', maxBytes: 4 }), () => {});
  } catch (error) {
    throw unreadable(path, error);
  }
}

export async function readText(path: string): Promise<string> {
  let text = '';
  for await (const chunk of decode(path, openBytes(path))) text += chunk;
  return text;
}

export interface Line {
  /** From 1. */
  number: number;
  /** Undefined if the line was past the limit; it is never held whole. */
  text: string | undefined;
}

export const LINE_TOO_LONG = `the line is longer than the limit of ${LIMITS.rowCharacters} characters`;

/** The lines that are not blank, in groups as they arrive. */
export async function* splitLines(chunks: AsyncIterable<string>): AsyncGenerator<Line[]> {
  let rest: string | undefined = '';
  let number = 0;
  const end = (lines: Line[]): void => {
    number++;
    if (rest === undefined || /\S/.test(rest)) lines.push({ number, text: rest });
    rest = '';
  };
  for await (const chunk of chunks) {
    const lines: Line[] = [];
    chunk.split('\n').forEach((part, index) => {
      if (index > 0) end(lines);
      if (rest !== undefined) rest = rest.length + part.length > LIMITS.rowCharacters ? undefined : rest + part;
    });
    yield lines;
  }
  const lines: Line[] = [];
  end(lines);
  yield lines;
}

/** Parses each line of a file; the first that fails ends the read with its number. */
export async function* parseLines<T>(path: string, parse: (text: string, line: number) => T): AsyncGenerator<T[]> {
  for await (const lines of splitLines(decode(path, openBytes(path)))) {
    yield lines.map(({ number, text }) => {
      try {
        if (text === undefined) throw new Error(LINE_TOO_LONG);
        return parse(text, number);
      } catch (error) {
        throw new InputError(`${path}, line ${number}: ${(error as Error).message}`);
      }
    });
  }
}
