import { InputError } from '#shared/errors';
import { SIGN_OF_LIFE } from '#shared/messages';
import { type Origin, postOf } from '../documents.ts';
import { type Entry, entriesOf, type Source } from '../source.ts';
import { ApiClient, type ApiOptions } from './client.ts';
import { documentsOfItem, type Item } from './items.ts';
import { CLOCKS, lookUp, walk } from './paging.ts';

export interface SiteOptions extends ApiOptions {
  tags?: string[];
  /** Where the first run starts. A later run goes back only for an earlier one than before. */
  since?: number;
  /** The percentage of the quota that is left after new posts to spend on checking old ones. */
  recheck?: number;
}

/** The next run starts this long before this one did, since the site caches its replies. */
const OVERLAP_SECONDS = 300;
const WIKI_PERCENT = 20;
const WITH_BODY = { filter: 'withbody' };

interface Cursor {
  since: number;
  at: number;
}

function groups<T>(items: T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, n) => items.slice(n * size, (n + 1) * size));
}

/** The site as sources, in the order in which they deserve the quota. */
export function siteSources(options: SiteOptions): Source[] {
  const { site, tags, recheck = 10 } = options;
  const client = new ApiClient(options);
  const origin: Origin = { site, live: true };
  const started = Date.now();
  const max = Math.floor(started / 1000);
  const source = (name: string, read: Source['read']): Source => ({
    id: `${site} ${name}`,
    keepsCursor: true,
    rereadable: false,
    read,
  });
  const entries = (item: Item, cursor?: string): Entry[] =>
    entriesOf(
      () => `${site}/${item.answer_id ?? item.question_id ?? item.tag_name ?? item.from_tag}`,
      cursor,
      () => documentsOfItem(item, origin),
    );
  const budget = (percent: number): number => Math.ceil(((client.quota ?? 0) * percent) / 100);

  // The first feed hands its start to the others, which a first run may not have reached.
  let start = options.since === undefined ? undefined : Math.floor(options.since / 1000);
  const feed = (method: string, sort: keyof typeof CLOCKS, tagged?: string): Source =>
    source(tagged ? `${method} [${tagged}]` : method, async function* (stored) {
      const before = stored === null ? undefined : (JSON.parse(stored) as Cursor);
      const from = sort === 'creation' ? 0 : start;
      if (from === undefined && !before)
        throw new InputError(`the first run for ${site}${tagged ? ` [${tagged}]` : ''} needs --since DATE`);
      const { since, at: min } =
        from !== undefined && from < (before?.since ?? Infinity) ? { since: from, at: from } : before!;
      if (sort === 'activity') start = since;
      const cursor = (at: number): string =>
        JSON.stringify({ since, at: Math.max(min, Math.min(at, max - OVERLAP_SECONDS)) } satisfies Cursor);
      yield [{ cursor: cursor(min) }];
      for await (const items of min > max ? [] : walk(client, method, sort, { ...WITH_BODY, tagged, min, max })) {
        const timed = items.map((item) => ({ item, after: cursor(item[CLOCKS[sort]] ?? min) }));
        if (!tagged) {
          yield timed.flatMap(({ item, after }) => entries(item, after));
          continue;
        }
        // Answers cannot be listed by tag, but their activity is also their question's.
        const answers = await lookUp(
          client,
          '/questions/{}/answers',
          items.map((item) => item.question_id!),
          { ...WITH_BODY, sort: 'creation', order: 'asc' },
        );
        yield timed.flatMap(({ item, after }) => [
          ...[item, ...answers.filter((answer) => answer.question_id === item.question_id)].flatMap((post) =>
            entries(post),
          ),
          { cursor: after },
        ]);
      }
      yield [{ cursor: cursor(max) }];
    });

  const wikis = source('tag wikis', async function* (_cursor, ask) {
    const due = tags ?? (await ask('dueTags', { site, before: started, limit: 20 * budget(WIKI_PERCENT) }));
    for (const group of groups(due, 20)) {
      const found = await lookUp(client, '/tags/{}/wikis', group);
      yield group.flatMap((tag) => entries(found.find((item) => item.tag_name === tag) ?? { tag_name: tag }));
    }
  });

  const deletions = source('deletions', async function* (_cursor, ask) {
    for (const group of groups(await ask('duePosts', { site, before: started, limit: 100 * budget(recheck) }), 100)) {
      const there = new Set(
        (
          await lookUp(
            client,
            '/posts/{}',
            group.map(({ id }) => id),
          )
        ).map((item) => item.post_id),
      );
      const back = group.filter(({ id, deleted }) => deleted && there.has(id));
      yield group
        .filter((post) => !back.includes(post))
        .map(({ id, kind, deleted }) => {
          const document = postOf(origin, { id, kind, body: '', deleted: !there.has(id) });
          return { document: there.has(id) || deleted ? { ...document, edited: SIGN_OF_LIFE } : document };
        });
      for (const method of back.length > 0 ? ['/questions/{}', '/answers/{}'] : []) {
        yield (
          await lookUp(
            client,
            method,
            back.map(({ id }) => id),
            WITH_BODY,
          )
        ).flatMap((item) => entries(item));
      }
    }
  });

  const posts =
    tags?.map((tag) => feed('/questions', 'activity', tag)) ??
    ['/questions', '/answers'].map((method) => feed(method, 'activity'));
  return [...posts, feed('/tags/synonyms', 'creation'), wikis, deletions];
}
