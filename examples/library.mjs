// skg as a library. Run it with: node examples/library.mjs
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { extract, ingest, query } from 'skg';

for (const { text, entities, relations } of await extract('Flask is based on Werkzeug.')) {
  const names = entities.map(({ start, end }) => text.slice(start, end));
  for (const { head, type, tail } of relations) console.log(names[head], type, names[tail]);
}

const data = mkdtempSync(join(tmpdir(), 'skg-'));
const report = await ingest([fileURLToPath(new URL('posts.jsonl', import.meta.url))], { data, site: 'example.com' });
console.log(`${report.posts} posts gave ${report.entities} entities`);

const peers = await query({ saved: 'peers' }, { data, parameters: { name: 'django' } });
console.log('Peers of Django:', peers.map(({ name }) => name).join(', '));
rmSync(data, { recursive: true });
