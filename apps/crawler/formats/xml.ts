import { decodeXML } from 'entities/decode';
import { InputError } from '#shared/errors';
import { LIMITS } from '#shared/limits';
import { type Entry, entriesOf } from '../source.ts';
import type { Reading } from './format.ts';
import { COLUMNS, documentOfRow } from './posts-table.ts';

// A dump table is a flat list of <row .../>. Each row is read apart, and not by one XML parser over
// the file, so that a damaged row costs only itself and forbidden character references do no harm.

interface Tag {
  line: number;
  /** From after `<` to the next `<`, which XML allows nowhere inside a tag. Cut off at the limit. */
  text: string;
}

const ATTRIBUTE = /\s+([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')/y;
const END = /\s*\/?>/y;
const isRow = ({ text }: Tag): boolean => /^row[\s/>]/i.test(text);

async function* splitTags(chunks: AsyncIterable<string>): AsyncGenerator<Tag[]> {
  let open: Tag = { line: 1, text: '' };
  let line = 1;
  for await (const chunk of chunks) {
    const tags: Tag[] = [];
    chunk.split('<').forEach((part, index) => {
      if (index > 0) {
        tags.push(open);
        open = { line, text: '' };
      }
      if (open.text.length <= LIMITS.rowCharacters) open.text += part;
      for (let at = part.indexOf('\n'); at >= 0; at = part.indexOf('\n', at + 1)) line++;
    });
    yield tags;
  }
  yield [open];
}

function attributeReader<K extends string>(names: readonly K[]): (tag: Tag) => Partial<Record<K, string>> {
  const wanted = new Map(names.map((name) => [name.toLowerCase(), name]));
  return ({ text }) => {
    if (text.length > LIMITS.rowCharacters)
      throw new Error(`the row is longer than the limit of ${LIMITS.rowCharacters} characters`);
    const row: Partial<Record<K, string>> = {};
    END.lastIndex = ATTRIBUTE.lastIndex = 'row'.length;
    for (let match = ATTRIBUTE.exec(text); match; match = ATTRIBUTE.exec(text)) {
      const name = wanted.get(match[1]!.toLowerCase());
      if (name) row[name] = decodeXML(match[2] ?? match[3]!);
      END.lastIndex = ATTRIBUTE.lastIndex;
    }
    if (!END.test(text)) throw new Error('the row is cut short or is not well-formed XML');
    return row;
  };
}

const postAttributes = attributeReader(COLUMNS);
const tagAttributes = attributeReader(['TagName', 'ExcerptPostId']);

export async function* readPostsXml(text: AsyncIterable<string>, reading: Reading): AsyncGenerator<Entry[]> {
  let root: string | undefined;
  let closed = false;
  let rows = 0;
  for await (const tags of splitTags(text)) {
    const entries: Entry[] = [];
    for (const tag of tags) {
      if (root && isRow(tag)) {
        closed = false;
        if (++rows <= reading.skip) continue;
        entries.push(
          ...entriesOf(
            () => `${reading.name}, line ${tag.line}`,
            String(rows),
            () => [documentOfRow(postAttributes(tag), reading)],
          ),
        );
      } else if (root) closed ||= /^\/posts\s*>/i.test(tag.text);
      else if (/^[\w:]+[^>]*>/.test(tag.text.slice(0, 1000))) {
        root = /^[\w:]+/.exec(tag.text)![0];
        if (root.toLowerCase() !== 'posts')
          throw new InputError(`${reading.name} is not a dump's Posts.xml: it starts with <${root}>`);
        closed = /^[^>]*\/>/.test(tag.text);
      }
    }
    yield entries;
  }
  if (!root) throw new InputError(`${reading.name} is not a dump's Posts.xml: it has no <posts>`);
  if (!closed)
    yield [{ failure: { where: reading.name, reason: 'the file ends before </posts>, so it was cut short' } }];
}

export async function readTagsXml(text: AsyncIterable<string>, name: string): Promise<Reading['wikiTags']> {
  const wikiTags = new Map<string, string>();
  for await (const tags of splitTags(text)) {
    for (const tag of tags.filter(isRow)) {
      try {
        const { TagName, ExcerptPostId } = tagAttributes(tag);
        if (TagName && ExcerptPostId) wikiTags.set(ExcerptPostId, TagName);
      } catch (error) {
        throw new InputError(`${name}, line ${tag.line}: ${(error as Error).message}`);
      }
    }
  }
  return wikiTags;
}
