import { extract } from '../index.ts';
import type { Services } from '../infra/services.ts';
import { baselines } from './baselines.ts';
import { heldOutPosts, sentencesIn, writeRecords } from './corpus.ts';
import { type Finished, launch, MAIN, median, report, scratch, skg, timed } from './measure.ts';

const [SMALL, LARGE] = [200, 8000];

/** Each stage as its own process, with two workers of one thread. Memory is a worker's. */
export async function distributed(files: string[], { env }: Services, data = scratch()): Promise<Finished> {
  const queue = ['--redis', env.SKG_REDIS, '--queue-prefix', `bench${Date.now()}`];
  const started = performance.now();
  const stages = [
    ['worker', '--threads', '1'],
    ['worker', '--threads', '1'],
    ['load', '--data', data, '--neo4j', env.SKG_NEO4J],
  ].map((args) => launch(process.execPath, [MAIN, ...args, ...queue]));
  const { out } = await skg(['crawl', ...files, '--json', ...queue]).finally(() => stages.map((stage) => stage.stop()));
  const seconds = (performance.now() - started) / 1000;
  const [worker] = await Promise.all(stages.map(({ done }) => done));
  return { seconds, out, megabytes: worker!.megabytes };
}

export async function extraction(): Promise<void> {
  const [small, large] = [await heldOutPosts(SMALL), await heldOutPosts(LARGE)];
  const others = await baselines(sentencesIn(large), 'cpu');
  const stock = Math.max(
    ...Object.entries(others).flatMap(([name, rate]) => (name.startsWith('our weights') ? [rate] : [])),
  );
  const row = (name: string, rate: number, megabytes?: number): unknown[] => [
    name,
    rate,
    rate / others['CARE as published']!,
    rate / stock,
    megabytes,
  ];
  const rows = Object.entries(others).map(([name, rate]) => row(name, rate));
  for (const posts of [small, large]) {
    const sentences = sentencesIn(posts);
    const [postFile, sentenceFile] = [writeRecords('posts.jsonl', posts), writeRecords('sentences.jsonl', sentences)];
    const ways: Record<string, () => Promise<{ seconds: number; megabytes?: number }>> = {
      'skg ingest': () => skg(['ingest', postFile, '--data', scratch()]),
      'skg extract --jsonl': () => skg(['extract', '--jsonl', sentenceFile]),
    };
    if (posts === small)
      ways['extract() from the library'] = () => timed(() => extract(sentences.map(({ text }) => text).join('\n')));
    for (const [name, run] of Object.entries(ways)) {
      const { seconds, megabytes } = await median(run);
      rows.push(
        row(`${name}, ${posts.length} posts (${sentences.length} sentences)`, sentences.length / seconds, megabytes),
      );
    }
  }
  report('extraction', ['sentences/s', '× CARE', '× best stock', 'peak MB'], rows);
}
