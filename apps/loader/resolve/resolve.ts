import type { EntityType } from '#shared/ontology';
import { Clusters, type Link } from './clusters.ts';
import { byText, type Counts, groupBy, type Name, ranked, type Wiki } from './counts.ts';
import { sameWording } from './likeness.ts';
import type { Rule } from './overrides.ts';
import { spellingKey, splitVersion } from './spelling.ts';
import { type Claim, consensusClaims, isTagOf, synonymClaims, wikiClaims } from './synonymy.ts';
import { type Term, Terms, typeVote } from './terms.ts';
import { vendorLinks } from './vendors.ts';
import { versionLinks, versionOf } from './versions.ts';

export const MERGE_EVIDENCE = ['versions', 'consensus', 'wikis', 'synonyms', 'vendors'] as const;

/** One thing, with all of its names. */
export interface Resolved {
  name: string;
  type: EntityType;
  scope: string;
  names: Name[];
  /** Why each spelling belongs, most used first. */
  aliases: Map<string, string>;
  /** The version that a spelling carries. */
  versions: Map<string, string>;
  wiki?: Wiki;
}

export interface Resolution {
  /** Most used first. Dropped entities are left out. */
  entities: Resolved[];
  droppedEdges: { from: Resolved[]; type: string; to: Resolved[] }[];
  /** Rules that could not be applied, and why. */
  problems: { rule: Rule; problem: string }[];
}

/** A short form joins a meaning only if that has this share of all that is said of it. */
const MAIN_MEANING = 0.65;
/** People type names in lower case out of haste, so that spelling counts for less. */
const LOWER_CASE_WEIGHT = 0.2;
const WIKI_SPELLING_SHARE = 0.03;

const strongestFirst = (x: Link, y: Link): number =>
  y.strength - x.strength || x.a.rank - y.a.rank || x.b.rank - y.b.rank || byText(x.reason(''), y.reason(''));

/** Each short form joins its one main meaning, or none, so that it never bridges two. */
function mergeShortForms(claims: Claim[], clusters: Clusters): void {
  for (const [short, said] of groupBy(claims, (claim) => claim.short!)) {
    const meanings: { claims: Claim[]; strength: number }[] = [];
    const longOf = ({ a, b }: Claim): Term => (a === short ? b : a);
    for (const claim of said) {
      const same = (other: Claim): boolean =>
        clusters.together(longOf(other), longOf(claim)) || sameWording(longOf(other).text, longOf(claim).text);
      const meaning =
        meanings.find(({ claims }) => claims.some(same)) ?? meanings[meanings.push({ claims: [], strength: 0 }) - 1]!;
      meaning.claims.push(claim);
      meaning.strength += claim.strength;
    }
    const total = meanings.reduce((sum, { strength }) => sum + strength, 0);
    const main = meanings.find(({ strength }) => strength >= MAIN_MEANING * total);
    for (const claim of main?.claims ?? []) clusters.merge(claim);
  }
}

/** The wiki that describes each term: one that opens with its name, or else one of its own tag that opens with no name. */
function describe(terms: Terms, wikis: Wiki[]): Map<Term, Wiki & { fit: number }> {
  const described = new Map<Term, Wiki & { fit: number }>();
  for (const wiki of wikis.toSorted((a, b) => byText(a.url, b.url))) {
    const { tag, subject } = wiki;
    const named = subject && isTagOf(tag, subject.text) ? subject : undefined;
    const term = named
      ? terms
          .spelled(named.text)
          .find(({ names }) => names.some(({ text, type }) => text === named.text && type === named.type))
      : terms.find(tag);
    if (!term || (term.type === 'API' && (!named || terms.spelled(term.text).length > 1))) continue;
    const fit = !named ? 0 : spellingKey(tag) === term.key ? 2 : 1;
    if (fit > (described.get(term)?.fit ?? -1)) described.set(term, { ...wiki, fit });
  }
  return described;
}

function bestSpelling(term: Term, wiki: Wiki | undefined): string {
  const official = term.names.filter(({ text }) => text === wiki?.subject?.text);
  if (official.reduce((sum, { posts }) => sum + posts, 0) >= WIKI_SPELLING_SHARE * term.posts) return official[0]!.text;
  const care = (text: string): number =>
    term.type !== 'API' && text === text.toLowerCase() ? LOWER_CASE_WEIGHT : text === text.toUpperCase() ? 0.99 : 1;
  return ranked(term.names, ({ text }) => text, ({ text, posts }) => posts * care(text))[0]![0];
}

function entityOf(
  members: Term[],
  clusters: Clusters,
  described: ReturnType<typeof describe>,
  versioned: Set<Term>,
): Resolved {
  const main = members.find((term) => !versioned.has(term)) ?? members[0]!;
  const wikis = members.flatMap((term) => (versioned.has(term) ? [] : (described.get(term) ?? [])));
  const wiki = wikis.find(({ fit }) => fit > 0) ?? wikis[0];
  const name = bestSpelling(main, described.get(main));
  const names = members.flatMap((term) => term.names);
  const entity: Resolved = {
    name,
    type: typeVote(names),
    scope: main.scope,
    names,
    aliases: new Map([[name, 'its name']]),
    versions: new Map(),
    wiki,
  };
  const reached = members.length > 1 ? clusters.walk(main) : undefined;
  for (const term of members) {
    const { link, from } = reached?.get(term) ?? {};
    const reason = link ? link.reason(from === main ? name : from!.text) : `a spelling of ${name}`;
    for (const { text } of term.names) {
      if (!entity.aliases.has(text)) entity.aliases.set(text, reason);
      if (versioned.has(term)) entity.versions.set(text, (splitVersion(text) ?? versionOf(term)!).version);
    }
  }
  return entity;
}

/** Turns names into entities: a pure function of the counts and the rules, whatever their order of arrival. */
export function resolve(
  counts: Counts,
  rules: Rule[] = [],
  evidence: readonly (typeof MERGE_EVIDENCE)[number][] = MERGE_EVIDENCE,
): Resolution {
  const terms = new Terms(counts.names, rules);
  const clusters = new Clusters(terms, counts.pairs);
  const problems: Resolution['problems'] = [];
  const applicable = rules.flatMap((rule) => {
    const selected = rule.names.map((selector) => terms.select(selector));
    const missing = rule.names.find((_, at) => selected[at]!.length === 0);
    if (missing)
      problems.push({ rule, problem: `no post names "${missing.text}"${missing.type ? ` as a ${missing.type}` : ''}` });
    return missing ? [] : [{ rule, selected }];
  });
  for (const { rule, selected } of applicable) {
    if (rule.verb === 'different')
      for (const a of selected[0]!) for (const b of selected[1]!) if (a !== b) clusters.keepApart(a, b);
  }
  for (const { rule, selected } of applicable.filter(({ rule }) => rule.verb === 'same')) {
    const joined = selected.map(([term]) =>
      clusters.merge({
        a: selected[0]![0]!,
        b: term!,
        strength: 1,
        firm: true,
        reason: (other) => `the same as ${other} by an override`,
      }),
    );
    if (joined.includes(false)) problems.push({ rule, problem: 'a `different` rule keeps these names apart' });
  }

  const uses = (kind: (typeof MERGE_EVIDENCE)[number]): boolean => evidence.includes(kind);
  const versioned = new Set(
    (uses('versions') ? versionLinks(terms) : []).filter((link) => clusters.merge(link)).map(({ a }) => a),
  );
  const claims = [
    ...(uses('consensus') ? consensusClaims(terms, counts) : []),
    ...(uses('wikis') ? wikiClaims(terms, counts) : []),
    ...(uses('synonyms') ? synonymClaims(terms, counts) : []),
  ].sort(strongestFirst);
  const shortForms = new Set(claims.map(({ short }) => short));
  const direct = claims.filter(({ short }) => !short);
  // A short form must first have its meaning; only then may other names join it.
  const early = new Set(direct.filter(({ a, b }) => !shortForms.has(a) && !shortForms.has(b)));
  for (const claim of early) clusters.merge(claim);
  mergeShortForms(
    claims.filter(({ short }) => short),
    clusters,
  );
  for (const claim of direct)
    if (
      !early.has(claim) &&
      (claim.strength >= 2 ||
        [claim.a, claim.b].some((term) => !shortForms.has(term) && term.posts <= 2 && clusters.of(term).length === 1))
    )
      clusters.merge(claim);
  const described = describe(terms, counts.wikis);
  const ownWiki = new Set([...described].flatMap(([term, { fit }]) => (fit === 2 ? [term] : [])));
  for (const link of uses('vendors') ? vendorLinks(terms, clusters, ownWiki).sort(strongestFirst) : [])
    clusters.merge(link);

  const entities = new Map<Term, Resolved>();
  for (const term of terms.all)
    if (clusters.of(term)[0] === term) entities.set(term, entityOf(clusters.of(term), clusters, described, versioned));
  const entitiesOf = (selected: Term[]): Resolved[] =>
    selected.flatMap((term) => entities.get(clusters.of(term)[0]!) ?? []);
  const droppedEdges: Resolution['droppedEdges'] = [];
  for (const { rule, selected } of applicable) {
    const [first, second] = selected as [Term[], Term[]];
    if (rule.verb === 'drop') for (const term of first) entities.delete(clusters.of(term)[0]!);
    if (rule.verb === 'drop-edge')
      droppedEdges.push({ from: entitiesOf(first), type: rule.edge, to: entitiesOf(second) });
    const [entity] = entitiesOf(first);
    if (entity && rule.verb === 'retype') entity.type = rule.to;
    if (entity && rule.verb === 'rename') {
      entity.aliases.set(entity.name, 'its most used name').set(rule.to, 'its name by an override');
      entity.name = rule.to;
    }
  }
  return { entities: [...entities.values()], droppedEdges, problems };
}
