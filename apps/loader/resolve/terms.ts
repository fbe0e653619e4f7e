import type { EntityType } from '#shared/ontology';
import { byText, ranked } from '#shared/ordering';
import { type Name, postsOf } from './counts.ts';
import { clearlyDifferent } from './likeness.ts';
import type { Rule, Selector } from './overrides.ts';
import { codeKey, isPlainWord, spellingKey } from './spelling.ts';

/** The spellings of one name in one meaning. Terms are what links merge into entities. */
export interface Term {
  /** Its place among all terms, most used first. Every tie is broken by this. */
  rank: number;
  key: string;
  /** The commonest spelling. */
  text: string;
  type: EntityType;
  scope: string;
  posts: number;
  names: Name[];
}

/** A second meaning needs this many posts, and this share of the name's. */
const NAMESAKE_POSTS = 3;
const NAMESAKE_SHARE = 0.25;
/** Uses in no known language join a language that has this share of the rest. */
const HOME_SHARE = 0.7;

const keyOfName = ({ text, type }: Pick<Name, 'text' | 'type'>): string =>
  spellingKey(type === 'API' ? text.replace(/^\.(?=[a-z].{3}|[^nN])/, '') : text);

export const typeVote = (names: Name[]): EntityType =>
  ranked(
    names,
    ({ type }) => type,
    ({ weight }) => weight,
  )[0]![0];

/** Splits one spelling where a clearly different type has real support; all other mentions follow the vote. */
function splitNamesakes(names: Name[]): Name[][] {
  const main = typeVote(names);
  const others = names.filter(({ type }) => clearlyDifferent(type, main));
  const posts = postsOf(others);
  if (posts < Math.max(NAMESAKE_POSTS, NAMESAKE_SHARE * postsOf(names))) return [names];
  return [names.filter((name) => !others.includes(name)), others];
}

/** Settles each use of a bare API name on one scope. */
function splitScopes(names: Name[]): Map<string, Name[]> {
  const languagesOf = ({ scope }: Name): string[] => (/^[@#]|^$/.test(scope) ? [] : scope.split(' '));
  const uses = names.flatMap((name) => languagesOf(name).map((language) => ({ language, posts: name.posts })));
  const order = ranked(
    uses,
    ({ language }) => language,
    ({ posts }) => posts,
  ).map(([language]) => language);
  // In a thread of PHP and HTML, `div` belongs to whichever has it more often elsewhere.
  const languageOf = (name: Name): string | undefined => order.find((language) => languagesOf(name).includes(language));
  const placed = names.filter(languageOf);
  const home =
    postsOf(placed.filter((name) => languageOf(name) === order[0])) >= HOME_SHARE * postsOf(placed)
      ? order[0]
      : undefined;
  const plain = isPlainWord(names[0]!.text);
  const oneWord = plain || /^[A-Z][a-z]*$/.test(names[0]!.text);
  return Map.groupBy(names, (name) => {
    const language = languageOf(name);
    if (language) return language;
    if (name.scope.startsWith('@') && plain) return name.scope.slice(1);
    return home ?? (oneWord ? name.scope.slice(1) : '');
  });
}

/** `different` rules can part what spelling would join: `Qt` and `QT`, or `Atom@Tool` and `Atom@Standard`. */
function splitByRules(names: Name[], rules: Selector[][]): Name[][] {
  const fits = (name: Name, { text, type }: Selector, other: Selector): boolean =>
    (type ?? name.type) === name.type && (text === other.text || text === name.text);
  return rules.reduce(
    (groups, [a, b]) =>
      groups.flatMap((group) => {
        const [first, second] = [
          group.filter((name) => fits(name, a!, b!)),
          group.filter((name) => fits(name, b!, a!)),
        ];
        const apart = postsOf(first) < postsOf(second) ? first : second;
        return [group.filter((name) => !apart.includes(name)), apart].filter((part) => part.length > 0);
      }),
    [names],
  );
}

export class Terms {
  readonly all: Term[] = [];
  readonly #byKey: Map<string, Term[]>;
  readonly #byName = new Map<Name, Term>();

  constructor(names: Name[], rules: Rule[]) {
    const parting = rules.filter(
      ({ verb, names: [a, b] }) => verb === 'different' && spellingKey(a!.text) === spellingKey(b!.text),
    );
    const partingByKey = Map.groupBy(
      parting.map((rule) => rule.names),
      ([a]) => spellingKey(a!.text),
    );
    const add = (key: string, scope: string, group: Name[]): void => {
      const text = ranked(
        group,
        (name) => name.text,
        (name) => name.posts,
      )[0]![0];
      const term = { rank: 0, key, scope, text, type: typeVote(group), posts: postsOf(group), names: group };
      this.all.push(term);
      for (const name of group) this.#byName.set(name, term);
    };
    for (const [key, spellings] of Map.groupBy(
      names.filter(({ posts }) => posts > 0),
      keyOfName,
    )) {
      spellings.sort(
        (a, b) => b.posts - a.posts || byText(a.text, b.text) || byText(a.type, b.type) || byText(a.scope, b.scope),
      );
      for (const meaning of splitByRules(spellings, partingByKey.get(key) ?? []).flatMap(splitNamesakes)) {
        if (meaning.length === 0) continue;
        if (typeVote(meaning) !== 'API') add(key, '', meaning);
        else
          for (const written of Map.groupBy(meaning, ({ text }) => codeKey(text)).values())
            for (const [scope, group] of splitScopes(written)) add(key, scope, group);
      }
    }
    this.all.sort(
      (a, b) => b.posts - a.posts || byText(a.text, b.text) || byText(a.type, b.type) || byText(a.scope, b.scope),
    );
    for (const [rank, term] of this.all.entries()) term.rank = rank;
    this.#byKey = Map.groupBy(this.all, ({ key }) => key);
  }

  of(name: Name): Term | undefined {
    return this.#byName.get(name);
  }

  /** Every meaning of a spelling, most used first. */
  spelled(text: string): Term[] {
    return this.#byKey.get(spellingKey(text)) ?? [];
  }

  /** The most used meaning that could be of this type. */
  find(text: string, type?: EntityType): Term | undefined {
    const meanings = this.spelled(text);
    return (
      meanings.find((term) => term.type === type) ??
      meanings.find((term) => !type || !clearlyDifferent(term.type, type))
    );
  }

  /** What a rule means by a name: the meanings that have this very spelling, or else all. */
  select({ text, type }: Selector): Term[] {
    const meanings = this.spelled(text).filter((term) => !type || term.type === type);
    const exact = meanings.filter((term) => term.names.some((name) => name.text === text));
    return exact.length > 0 ? exact : meanings;
  }
}
