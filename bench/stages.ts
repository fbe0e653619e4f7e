import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { escapeUTF8 } from 'entities/escape';
import type { Services } from '../infra/services.ts';
import { POSTS, type RawPost, readRecords } from './corpus.ts';
import { launch, median, report, scratch } from './measure.ts';

/** The corpus as a dump, some number of times over under other ids. */
function writeDump(posts: RawPost[], times: number): string {
  const file = join(scratch(), 'Posts.xml');
  appendFileSync(file, '<posts>\n');
  for (let shift = 0; shift < times * 1e8; shift += 1e8) {
    const rows = posts.map(({ id, type, parentId, created, score, title, body, tags }) => {
      const row = {
        Id: id + shift,
        PostTypeId: type === 'question' ? 1 : 2,
        ParentId: parentId && parentId + shift,
        CreationDate: created,
        Score: score,
        Body: body,
        Title: title,
        Tags: tags?.map((tag) => `<${tag}>`).join(''),
      };
      const attributes = Object.entries(row).flatMap(([name, value]) =>
        value === undefined ? [] : `${name}="${escapeUTF8(String(value)).replaceAll('\n', '&#xA;')}"`,
      );
      return `  <row ${attributes.join(' ')} />\n`;
    });
    appendFileSync(file, rows.join(''));
  }
  appendFileSync(file, '</posts>\n');
  return file;
}

export async function stages({ env }: Services): Promise<void> {
  const posts = await readRecords<RawPost>(POSTS);
  const rows: unknown[][] = [];
  for (const times of [1, 10]) {
    const dump = writeDump(posts, times);
    for (const stage of times === 1 ? ['crawler', 'queue', 'loader'] : ['crawler', 'loader']) {
      const run = () =>
        launch(process.execPath, [join(import.meta.dirname, 'stage.js'), stage, dump, env.SKG_REDIS]).done;
      const { out, megabytes } = await median(run, times === 1 ? undefined : 1);
      const { posts: count, all, load, publish } = JSON.parse(out);
      const parts: Record<string, number> =
        stage === 'loader'
          ? { 'loader, into the ledger': load, 'loader, publishing': publish }
          : { [stage === 'queue' ? 'crawler and both queues' : 'crawler alone']: all };
      for (const [name, seconds] of Object.entries(parts))
        rows.push([name, count, seconds, count / seconds, megabytes]);
    }
  }
  report('stages, on Posts.xml with recorded facts', ['posts', 'seconds', 'posts/s', 'peak MB'], rows);
}
