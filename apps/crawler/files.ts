import { accessSync, constants, createReadStream, readdirSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { pipeline, type Readable, Transform } from 'node:stream';
import { InputError, unreadable } from '#shared/errors';
import { decode, unzipped } from '#shared/files';
import type { Origin } from './documents.ts';
import { readCsv } from './formats/csv.ts';
import type { Format, Reading } from './formats/format.ts';
import { readJson, readJsonLines } from './formats/json.ts';
import { peek } from './formats/peek.ts';
import { readPostsXml, readTagsXml } from './formats/xml.ts';
import { listArchive } from './seven-zip.ts';
import type { Source } from './source.ts';

/** A file on disk, in an archive, or on stdin. */
interface File {
  name: string;
  /** Files of one dump share this, which is how Posts.xml finds its Tags.xml. */
  dump: string;
  /** Changes when the file does. Absent for a pipe. */
  identity?: string;
  size?: number;
  open(): Readable;
}

const READABLE = /\.(xml|jsonl?|ndjson|csv|tsv|7z)(\.gz)?$/i;
const TAGS = /(^|[-_./\\])tags\.(xml(\.gz)?|7z)$/i;
/** In a folder or an archive, the tables that hold no posts are passed over. */
const OTHER_TABLES =
  /(^|[-_./\\])(badges|comments|posthistory|postlinks|users|votes|tags(?=\.csv))\.(xml|csv|7z)(\.gz)?$/i;

function statOf(path: string): Stats {
  try {
    accessSync(path, constants.R_OK);
    return statSync(path);
  } catch (error) {
    throw unreadable(path, error);
  }
}

const wanted = (name: string): boolean =>
  READABLE.test(name) && !OTHER_TABLES.test(name) && !basename(name).startsWith('.');

function filesAt(path: string): File[] {
  if (path === '-') return [{ name: 'stdin', dump: '', open: () => process.stdin }];
  const stat = statOf(path);
  if (stat.isDirectory()) {
    return readdirSync(path, { withFileTypes: true })
      .filter((entry) => (entry.isDirectory() ? !entry.name.startsWith('.') : wanted(entry.name)))
      .map(({ name }) => name)
      .sort()
      .flatMap((name) => filesAt(join(path, name)));
  }
  const identity = stat.isFile() ? `${resolve(path)} ${stat.size} ${stat.mtimeMs}` : undefined;
  const dump = resolve(
    dirname(path),
    /^(.*)-(posts|tags)\.7z$/i.exec(basename(path))?.[1] ?? (/\.7z$/i.test(path) ? basename(path) : '.'),
  );
  if (!/\.7z$/i.test(path))
    return [
      { name: path, dump, identity, size: stat.size, open: () => createReadStream(path, { highWaterMark: 1 << 18 }) },
    ];
  return listArchive(path)
    .filter((member) => wanted(member.path))
    .map(({ path: member, size, open }) => ({
      name: `${path}/${member}`,
      dump,
      identity: `${identity} ${member}`,
      size,
      open,
    }));
}

/** By what the text starts with, so that stdin and misnamed files need no flag. */
function formatOf(name: string, head: string): Format {
  const start = head.trimStart();
  if (start.startsWith('<') || /\.xml(\.gz)?$/i.test(name)) return readPostsXml;
  const isJson = /^(\{|\[\s*[{[\]])/.test(start);
  if (/\.(jsonl|ndjson)(\.gz)?$/i.test(name) && !/^[{[]\s*\n/.test(start)) return readJsonLines;
  if (!isJson) return start ? readCsv : readJsonLines;
  return start.startsWith('{') && /^\{[^\n]*(\}\s*$|\n\s*\{)|^[^\n]*$/.test(start) ? readJsonLines : readJson;
}

function sourceOf(file: File, tags: File | undefined, origin: Origin): Source {
  let position = 0;
  const textOf = ({ name, open }: File): AsyncIterable<string> => {
    const counter = new Transform({
      transform(chunk: Buffer, _encoding, done) {
        position += chunk.length;
        done(null, chunk);
      },
    });
    position = 0;
    return decode(
      name,
      unzipped(
        name,
        pipeline(open(), counter, () => {}),
      ),
    );
  };
  return {
    id: `${origin.site} ${file.identity ?? file.name}`,
    keepsCursor: false,
    rereadable: file.identity !== undefined,
    size: file.size,
    position: () => position,
    async *read(cursor) {
      const wikiTags: Reading['wikiTags'] = tags ? await readTagsXml(textOf(tags), tags.name) : new Map();
      const { head, text } = await peek(textOf(file), 100_000);
      const skip = file.identity ? Number(cursor) : 0;
      yield* formatOf(file.name, head)(text, { ...origin, name: file.name, skip, wikiTags });
    },
  };
}

/** The sources in some files, folders and archives. Fails at once if any cannot be opened. */
export function fileSources(paths: string[], origin: Origin): Source[] {
  const files = paths.flatMap((path) => {
    const found = filesAt(path);
    if (found.length === 0) throw new InputError(`${path} holds no Posts.xml, JSON or CSV file`);
    return found;
  });
  const named = files.filter(({ name }) => TAGS.test(name));
  const posts = files.filter((file) => !named.includes(file));
  if (posts.length === 0)
    throw new InputError(`${named[0]?.name} only names the tag wikis: give the dump's Posts.xml with it`);
  const tagsFor = ({ name, dump, identity }: File): File | undefined => {
    if (identity && !/\.xml(\.gz)?$/i.test(name)) return undefined;
    const given =
      named.find((tags) => tags.dump === dump) ?? (named.length === 1 && posts.length === 1 ? named[0] : undefined);
    if (given || !/posts\.xml(\.gz)?$/i.test(name) || !statSync(dump, { throwIfNoEntry: false })?.isDirectory())
      return given;
    const beside = readdirSync(dump).find((other) => /^tags\.xml(\.gz)?$/i.test(other));
    return beside ? filesAt(join(dump, beside))[0] : undefined;
  };
  return posts.map((file) => sourceOf(file, tagsFor(file), origin));
}
