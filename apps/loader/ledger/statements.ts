import type { Finding } from '#shared/messages';
import { type EntityType, type RelationType, UNDIRECTED } from '#shared/ontology';
import { thousandths } from '#shared/score';
import { isBare, isPlainWord, spellingKey, splitVersion } from '../resolve/spelling.ts';

/** A name as one document uses it. Scores are thousandths. */
export interface Use {
  text: string;
  type: EntityType;
  /** For a bare API name: its possible languages, joined by spaces; or `@owner`; or `#tag`. */
  scope: string;
  score: number;
}

export interface Statement {
  head: Use;
  tail: Use;
  type: RelationType;
  score: number;
  best: boolean;
  quote: string;
}

const QUOTE_CHARACTERS = 600;

export const languageKey = (name: string): string => spellingKey(splitVersion(name)?.base ?? name);

/** The sentence, or of a very long one the part that holds both names. */
function quoteOf(text: string, from: number, to: number): string {
  if (text.length <= QUOTE_CHARACTERS) return text;
  const margin = Math.max(40, (QUOTE_CHARACTERS - (to - from)) >> 1);
  const [start, end] = [Math.max(0, from - margin), Math.min(text.length, to + margin)];
  return `${start > 0 ? '…' : ''}${text.slice(start, end).toWellFormed()}${end < text.length ? '…' : ''}`;
}

/** What a document says, with its bare API names scoped. `languages` are the spellings that name a language. */
export function statementsOf(
  findings: Finding[],
  tags: string[],
  languages: Set<string>,
): { uses: Use[]; statements: Statement[]; context: string } {
  const uses = new Map<string, Use>();
  const statements = findings.flatMap(({ text, entities, relations }) => {
    const here = entities.map(([start, end, type, score]) => {
      const name = text.slice(start, end);
      const use = uses.get(`${type} ${name}`) ?? { text: name, type, scope: '', score: 0 };
      use.score = Math.max(use.score, thousandths(score));
      uses.set(`${type} ${name}`, use);
      return use;
    });
    return relations.map(([head, tail, type, score]): Statement => {
      const [a, b] = UNDIRECTED.has(type) && here[head]!.text > here[tail]!.text ? [tail, head] : [head, tail];
      const quote = quoteOf(
        text,
        Math.min(entities[a]![0], entities[b]![0]),
        Math.max(entities[a]![1], entities[b]![1]),
      );
      return { head: here[a]!, tail: here[b]!, type, score: thousandths(score), best: false, quote };
    });
  });

  const named = [...uses.values()];
  const joined = (keys: string[]): string => [...new Set(keys)].sort().join(' ');
  const context =
    joined(tags.map(languageKey).filter((key) => languages.has(key))) ||
    joined(named.filter(({ type }) => type === 'Language').map(({ text }) => languageKey(text)));
  const stated = new Map<Use, Map<Use, Set<RelationType>>>();
  const owners = new Map<Use, Use>();
  for (const statement of statements.sort((a, b) => b.score - a.score)) {
    const { head, tail, type } = statement;
    const byTail = stated.get(head) ?? new Map<Use, Set<RelationType>>();
    const types = byTail.get(tail) ?? new Set<RelationType>();
    statement.best = !types.has(type);
    stated.set(head, byTail.set(tail, types.add(type)));
    if (type === 'inclusion' && !owners.has(tail)) owners.set(tail, head);
  }
  for (const use of named.filter(({ type, text }) => type === 'API' && isBare(text))) {
    const owner = owners.get(use);
    if (owner?.type === 'Language') use.scope = languageKey(owner.text);
    // One language has a `get` on many classes, but only one `ArrayList`.
    else if (owner && (isPlainWord(use.text) || !context)) use.scope = `@${languageKey(owner.text)}`;
    else use.scope = context || (tags[0] ? `#${languageKey(tags[0])}` : '');
  }
  return { uses: named, statements: statements.filter(({ head, tail }) => head !== tail), context };
}
