import { Command } from 'commander';
import {
  api,
  collect,
  data,
  define,
  files,
  filters,
  json,
  loading,
  model,
  neo4j,
  number,
  operating,
  option,
  redis,
} from './options.ts';
import { care, sclSkg, training } from './training-options.ts';

// Each command's code is imported only when it runs, which keeps --help and small commands quick.

export function createProgram(version: string): Command {
  const program = new Command('skg')
    .description('Turns Stack Overflow into a software knowledge graph. Every flag has an SKG_* variable.')
    .version(version)
    .exitOverride();
  const stages = () => import('./commands/stages.ts');

  define(
    program,
    'ingest',
    'read files or folders (- is stdin) into the graph',
    'skg ingest dump/Posts.xml --tags python,java',
    [filters(), files(), loading(), redis(), model(), operating(), json()],
  )
    .argument('<file...>')
    .action(async (paths, options) => (await stages()).ingest(paths, options));

  define(
    program,
    'nightly',
    'fetch what is new, edited or deleted on the site since the last run',
    'skg nightly --since 2026-12-01 --tags rust',
    [filters(), api(), loading(), redis(), model(), operating(), json()],
  ).action(async (options) => (await stages()).nightly(options));

  define(program, 'retry', 'run the posts that were set aside again', 'skg retry', [
    loading(),
    redis(),
    model(),
    operating(),
    json(),
  ]).action(async (options) => (await stages()).retry(options));

  define(
    program,
    'crawl',
    'the crawler alone: queue files, or with --api the site, and wait until they are loaded',
    'skg crawl posts.jsonl.gz --redis redis://127.0.0.1:6379',
    [
      option('--api', 'read the site, as skg nightly does'),
      filters(),
      files(),
      api(),
      data().hideHelp(),
      redis(),
      operating(),
      json(),
    ],
  )
    .argument('[file...]')
    .action(async (paths, options) => (await stages()).crawlOnly(paths, options));

  define(
    program,
    'worker',
    'an extractor alone: take posts from the queue until stopped',
    'skg worker --redis redis://127.0.0.1:6379',
    [data().hideHelp(), redis(), model(), operating()],
  ).action(async (options) => (await stages()).worker(options));

  define(
    program,
    'load',
    'the loader alone: with --redis, take facts from the queue until stopped; without, publish the ledger and end',
    'skg load --redis redis://127.0.0.1:6379 --neo4j bolt://127.0.0.1:7687\nskg load --rebuild --neo4j bolt://127.0.0.1:7687',
    [
      option('--rebuild', 'restore Neo4j from the ledger, and end'),
      option('--publish-seconds <n>', 'how often to publish during a long run')
        .argParser(number(1, 86_400, false))
        .default(600),
      loading(),
      redis(),
      operating(),
      json(),
    ],
  ).action(async (options) => (await stages()).load(options));

  define(
    program,
    'extract',
    'print the entities and triplets of some text, with no graph',
    'echo "Flask is based on Werkzeug." | skg extract',
    [
      option('--jsonl', 'read one {"text", "code"?} a line, each one sentence, and print one record a line'),
      option('--soft', 'print records with the chances behind their labels, to train a student on').implies({
        json: true,
      }),
      model(),
      json(),
    ],
  )
    .argument('[file]', 'plain text; - is stdin', '-')
    .action(async (path, options) => (await import('./commands/extract.ts')).extract(path, options));

  define(
    program,
    'query',
    'run read-only Cypher on Neo4j or the embedded graph',
    `skg query --saved peers --param name=Django\nskg query "MATCH (e:Language) RETURN e.name, e.posts ORDER BY e.posts DESC LIMIT 5"`,
    [
      option('--saved [name]', 'a question from the cookbook; with no name, list them'),
      option('--param <key=value>', 'a parameter; may be repeated').argParser(collect),
      option('--timeout <seconds>', 'the time limit')
        .argParser(number(0.001, 86_400, false))
        .default(30),
      option('--csv', 'print the rows as CSV').conflicts('json'),
      data(),
      neo4j(),
      json(),
    ],
  )
    .argument('[cypher]')
    .action(async (cypher, options) => (await import('./commands/query.ts')).query(cypher, options));

  define(
    program,
    'explain',
    "an entity's names and why they were merged, or all the evidence between two",
    'skg explain js\nskg explain Django Python',
    [data(), json()],
  )
    .argument('<name>')
    .argument('[other]')
    .action(async (name, other, options) => (await import('./commands/explain.ts')).explain(name, other, options));

  define(program, 'explore', 'browse the graph in a page served on this machine', 'skg explore --port 7575', [
    option('--port <n>', '0 takes any free one').argParser(number(0, 65_535)).default(7575),
    data(),
    model(),
  ]).action(async (options) => (await import('./commands/explore.ts')).explore(options));

  define(
    program,
    'export',
    'write the graph for other tools, or a Perspective for Bloom',
    'skg export --format graphml --out graph.graphml',
    [
      option('--format <name>', 'what to write').choices(['csv', 'graphml', 'jsonl', 'bloom']).makeOptionMandatory(),
      option('--out <path>', 'a file, or for csv a folder; - is stdout').default('-'),
      data(),
    ],
  ).action(async (options) => (await import('./commands/export.ts')).exportGraph(options));

  define(program, 'status', 'queues, workers, cursors, the last run and the posts set aside', 'skg status --json', [
    data(),
    redis(),
    json(),
  ]).action(async (options) => (await import('./commands/status.ts')).status(options));

  define(
    program,
    'doctor',
    'check the data folder, Redis, Neo4j, the model and the device, and say how to mend each',
    'skg doctor --redis redis://127.0.0.1:6379',
    [data(), redis(), neo4j(), model(), json()],
  ).action(async (options) => (await import('./commands/doctor.ts')).doctor(options));

  define(
    program,
    'train',
    'train a model; run it again to resume',
    'skg train --train mine.jsonl --dev mine-dev.jsonl --encoder shipped --out runs/mine',
    [training(), sclSkg(), care()],
  ).action(async (options) => (await import('./commands/train.ts')).trainModel(options));

  define(
    program,
    'evaluate',
    "score a model on labelled sentences, or the graph's merges on groups of names",
    'skg evaluate dev.jsonl --errors\nskg evaluate --aliases aliases.json',
    [
      option('--aliases <file>', 'score the graph against {"groups": [["name", ...], ...]}'),
      option('--train <file>', 'also score the names that this training file lacks').argParser(collect),
      option('--errors', 'list every mistake'),
      data(),
      model(),
      json(),
    ],
  )
    .argument('[file]')
    .action(async (path, options) => (await import('./commands/evaluate.ts')).evaluateCommand(path, options));

  return program;
}
