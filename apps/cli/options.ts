import { type Command, InvalidArgumentError, Option } from 'commander';
import { DEFAULT_DATA } from '#shared/paths';

/** A flag that can also be set by its SKG_* variable. An empty variable is unset, and so is 0 or false for a switch. */
export function option(flags: string, description: string): Option {
  const made = new Option(flags, description);
  const variable = `SKG_${made.name().toUpperCase().replaceAll('-', '_')}`;
  const value = process.env[variable];
  const unset = value === '' || (!made.required && !made.optional && /^(0|false|no|off)$/i.test(value ?? ''));
  return unset ? made : made.env(variable);
}

export function number(least: number, most = Infinity, whole = true): (text: string) => number {
  return (text) => {
    const value = Number(text);
    if (text.trim() && value >= least && value <= most && (!whole || Number.isInteger(value))) return value;
    throw new InvalidArgumentError(
      `It must be a ${whole ? 'whole ' : ''}number${least === -Infinity ? '' : most === Infinity ? ` of at least ${least}` : ` from ${least} to ${most}`}.`,
    );
  };
}

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];
export const list = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text.split(/[,;\s]+/).filter(Boolean),
];

export const data = (): Option => option('--data <dir>', 'the folder that holds the ledger').default(DEFAULT_DATA);
export const json = (): Option => option('--json', 'print the result as JSON');
export const neo4j = (): Option =>
  option('--neo4j <url>', 'Neo4j, with NEO4J_USERNAME, NEO4J_PASSWORD and NEO4J_DATABASE');

export const redis = (): Option[] => [
  option('--redis <url>', 'carry the work through BullMQ on this Redis'),
  option('--queue-prefix <name>', 'keeps apart pipelines that share a Redis').default('skg'),
  option('--lock-seconds <n>', "how soon a dead process's work passes to another")
    .argParser(number(1, 3600, false))
    .default(15),
];

export const model = (): Option[] => [
  option('--model <dir>', 'a model folder (default: the shipped model)'),
  option('--device <name>', 'where the model runs; auto takes CUDA if it loads')
    .choices(['auto', 'cpu', 'cuda', 'webgpu'])
    .default('auto'),
  option('--threads <n>', 'model threads (default: one for each core)').argParser(number(1, 1024)),
];

export const loading = (): Option[] => [
  data(),
  neo4j(),
  option('--overrides <file>', 'rules that correct the graph'),
  option('--min-confidence <0..1>', 'keep weaker edges out of the graph (default: 0.85)').argParser(
    number(0, 1, false),
  ),
  option('--no-posts', 'leave Post nodes out of the graph'),
];

export const filters = (): Option[] => [
  option('--site <name>', 'the Stack Exchange site that the posts are from').default('stackoverflow'),
  option('--tags <tags>', 'only threads under any of these tags').argParser(list),
  option('--since <date>', 'only posts written or edited since then'),
  option('--min-score <n>', 'only posts with at least this score').argParser(number(-Infinity)),
  option('--limit <n>', 'stop after this many posts').argParser(number(1)),
];

export const files = (): Option[] => [
  option('--date-order <order>', 'how to read a date such as 01/02/2024').choices(['dmy', 'mdy']),
];

export const api = (): Option[] => [
  option('--api-url <url>', 'the Stack Exchange API (default: the live one)'),
  option('--api-key <key>', 'raises the quota from 300 requests a day to 10,000'),
  option('--api-key-in <place>', 'where the key is sent').choices(['query', 'header']).default('query'),
  option('--recheck <percent>', 'the share of the spare quota to spend on finding deletions')
    .argParser(number(0, 100, false))
    .default(10),
  option('--schedule <cron>', 'stay up and run at these times, in UTC; needs --redis'),
];

export const operating = (): Option[] => [
  option('--log <format>', 'how to write logs').choices(['text', 'json']).default('text'),
  option('--metrics <[host:]port>', 'serve /metrics and /health; the host defaults to 127.0.0.1'),
  option('--drain-seconds <n>', 'how long to finish running work after SIGTERM')
    .argParser(number(0, 86_400, false))
    .default(25),
];

export function define(
  program: Command,
  name: string,
  description: string,
  example: string,
  options: (Option | Option[])[],
): Command {
  const command = program
    .command(name)
    .description(description)
    .addHelpText('after', `\nExample:\n  ${example.replaceAll('\n', '\n  ')}`);
  for (const each of options.flat()) command.addOption(each);
  return command;
}
