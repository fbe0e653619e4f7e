import { baselines } from './baselines.ts';
import { POSTS, type RawPost, readRecords, sentencesIn, writeRecords } from './corpus.ts';
import { median, report, scratch, skg } from './measure.ts';

/** On every post of the corpus, since a GPU is through the held-out ones as soon as it has started. */
export async function gpu(): Promise<void> {
  const sentences = sentencesIn(await readRecords<RawPost>(POSTS));
  const rates = Object.entries(await baselines(sentences, 'cuda'));
  const file = writeRecords('sentences.jsonl', sentences);
  const rows: [name: string, rate: number, megabytes?: number][] = [...rates];
  for (const device of ['cuda', 'cpu']) {
    const ways = {
      'skg extract --jsonl': () => skg(['extract', '--jsonl', file, '--device', device]),
      'skg ingest': () => skg(['ingest', POSTS, '--data', scratch(), '--device', device]),
    };
    for (const [name, run] of Object.entries(ways)) {
      const { seconds, megabytes } = await median(run);
      rows.push([`${name} --device ${device}`, sentences.length / seconds, megabytes]);
    }
  }
  report(
    `gpu, ${sentences.length} sentences`,
    ['sentences/s', '× PyTorch', 'peak MB'],
    rows.map(([name, rate, megabytes]) => [name, rate, rate / rates[0]![1], megabytes]),
  );
}
