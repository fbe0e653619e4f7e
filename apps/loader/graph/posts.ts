import type { Post } from '#shared/graph';
import { isoTime } from '#shared/graph';
import { urlOf } from '#shared/keys';
import { THREAD_TAGS } from '../ledger/counts.ts';
import type { Details } from '../ledger/documents.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Diff } from './rows.ts';

type Row = [
  id: number,
  key: string,
  site: string,
  kind: Post['type'],
  ref: string,
  created: number | null,
  details: Details | null,
  tags: string[] | null,
  mentions: string[],
];

/** The licence that the source gave, or else the one in force when the post was written. */
export function licenseOf({ license }: Details, created: number | null): string {
  if (license) return license;
  if (created === null) return 'CC BY-SA';
  return `CC BY-SA ${created < Date.UTC(2011, 3, 8) ? '2.5' : created < Date.UTC(2018, 4, 2) ? '3.0' : '4.0'}`;
}

/** Dumps give only a number, which is also how the site shows users who chose no name. */
export const authorOf = ({ author, authorId }: Details): string | undefined =>
  author ?? (authorId === undefined ? undefined : `user${authorId}`);

/** Publishes the posts that have changed, or whose names now stand for other entities. */
export function projectPosts(ledger: Ledger, diff: Diff): void {
  const pages = ledger.pages<Row>(
    `SELECT json_array(id, key, site, kind, ref, created, json(details), json(${THREAD_TAGS}),
       json((SELECT json_group_array(DISTINCT entity) FROM mentions CROSS JOIN names ON names.id = name WHERE document = documents.id AND entity IS NOT NULL))) AS row
     FROM documents INDEXED BY documents_unpublished WHERE stage > 0 AND stage = 2 AND id > ? AND kind IN ('question', 'answer') ORDER BY id LIMIT 5000`,
    0,
  );
  for (const page of pages) {
    diff.remove(
      'post',
      page.flatMap(([, key, , , , , details]) => (details ? [] : [key])),
    );
    diff.put(
      'post',
      page.flatMap(([, key, site, kind, ref, created, details, tags, mentions]): Post[] =>
        details
          ? [
              {
                key,
                id: Number(ref),
                type: kind,
                url: urlOf({ site, kind, ref }),
                title: details.title,
                created: created === null ? undefined : isoTime(created),
                score: details.score,
                tags: tags ?? undefined,
                author: authorOf(details),
                license: licenseOf(details, created),
                mentions: mentions.sort(),
              },
            ]
          : [],
      ),
    );
  }
}
