import { InputError } from '#shared/errors';
import { parseLines } from '#shared/files';
import { EDGE_OF, ENTITY_TYPES, type EntityType } from '#shared/ontology';

/** A name in any spelling, perhaps narrowed to a type: `Atom@Tool`. */
export interface Selector {
  text: string;
  type?: EntityType;
}

export type Rule = { text: string; names: Selector[] } & (
  | { verb: 'same' | 'different' | 'drop' }
  | { verb: 'rename'; to: string }
  | { verb: 'retype'; to: EntityType }
  | { verb: 'drop-edge'; edge: string }
);

const USAGE = {
  same: 'same NAME NAME...',
  different: 'different NAME NAME',
  rename: 'rename NAME NEW-NAME',
  retype: 'retype NAME TYPE',
  drop: 'drop NAME',
  'drop-edge': 'drop-edge NAME RELATION NAME',
};
const EDGES = [...Object.values(EDGE_OF), 'SIMILAR_TO'];

function oneOf<T extends string>(known: readonly T[], word: string): T {
  const found = known.find((other) => other.toLowerCase() === word.toLowerCase());
  if (!found) throw new InputError(`"${word}" is none of ${known.join(', ')}`);
  return found;
}

const unquoted = (word: string): string => word.replace(/["“”]/g, '');

function selectorOf(word: string): Selector {
  const narrowed = /^(.+)@(\w+)$/.exec(word);
  return narrowed
    ? { text: unquoted(narrowed[1]!), type: oneOf(ENTITY_TYPES, narrowed[2]!) }
    : { text: unquoted(word) };
}

/** Undefined for a comment. A `#` inside a line is part of a name, as in `C#`, unless it stands alone. */
function parseRule(line: string): Rule | undefined {
  if (line.trimStart().startsWith('#')) return undefined;
  const text = line.replace(/\s#(\s.*)?$/s, '').trim();
  if ((text.match(/["“”]/g)?.length ?? 0) % 2 === 1) throw new InputError('a quote is not closed');
  const [first, ...words] = text.match(/(?:["“”][^"“”]*["“”]|\S)+/g)!;
  const verb = oneOf(Object.keys(USAGE) as (keyof typeof USAGE)[], first);
  if (verb === 'same' ? words.length < 2 : words.length !== USAGE[verb].split(' ').length - 1) {
    throw new InputError(`write \`${USAGE[verb]}\`, with quotes around a name that has spaces`);
  }
  const [a, b, c] = words as [string, string, string];
  if (verb === 'rename') return { text, verb, names: [selectorOf(a)], to: unquoted(b) };
  if (verb === 'retype') return { text, verb, names: [selectorOf(a)], to: oneOf(ENTITY_TYPES, b) };
  if (verb === 'drop-edge') return { text, verb, names: [a, c].map(selectorOf), edge: oneOf(EDGES, b) };
  return { text, verb, names: words.map(selectorOf) };
}

export interface Overrides {
  path: string;
  rules: (Rule & { line: number })[];
}

export async function readOverrides(path: string): Promise<Overrides> {
  const rules: Overrides['rules'] = [];
  for await (const group of parseLines(path, (text, line) => ({ line, rule: parseRule(text) }))) {
    for (const { line, rule } of group) if (rule) rules.push({ ...rule, line });
  }
  return { path, rules };
}
