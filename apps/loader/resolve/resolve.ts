import type { EntityType } from '#shared/ontology';
import { ranked } from '#shared/ordering';
import { mergeClaims, strongestFirst } from './claims.ts';
import { Clusters } from './clusters.ts';
import { type Counts, type Name, postsOf, type Wiki } from './counts.ts';
import type { Rule } from './overrides.ts';
import { splitVersion } from './spelling.ts';
import { consensusClaims, synonymClaims, wikiClaims, wordingClaims } from './synonymy.ts';
import { type Term, Terms, typeVote } from './terms.ts';
import { vendorLinks } from './vendors.ts';
import { versionLinks, versionOf } from './versions.ts';
import { type Descriptions, describe, FIT } from './wikis.ts';

const CLAIMS = { consensus: consensusClaims, wikis: wikiClaims, synonyms: synonymClaims, wording: wordingClaims };
export const MERGE_EVIDENCE = ['versions', ...Object.keys(CLAIMS), 'vendors'];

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

/** People type names in lower case out of haste, so that spelling counts for less. */
const LOWER_CASE_WEIGHT = 0.2;
const WIKI_SPELLING_SHARE = 0.03;

/** The commonest spelling, in the letter case of its tag wiki if people use that at all. */
function bestSpelling(term: Term, wiki: Wiki | undefined): string {
  if (term.names.length === 1) return term.text;
  const care = (text: string): number =>
    term.type !== 'API' && text === text.toLowerCase() ? LOWER_CASE_WEIGHT : text === text.toUpperCase() ? 0.99 : 1;
  const [commonest] = ranked(
    term.names,
    ({ text }) => text,
    ({ text, posts }) => posts * care(text),
  )[0]!;
  const official = term.names.filter(
    ({ text }) => text === wiki?.subject?.text && text.toLowerCase() === commonest.toLowerCase(),
  );
  return postsOf(official) >= WIKI_SPELLING_SHARE * term.posts ? official[0]!.text : commonest;
}

function entityOf(members: Term[], clusters: Clusters, described: Descriptions, versioned: Set<Term>): Resolved {
  // `ggplot2` keeps its number, since that is how most people write it.
  const main = members.find((term) => !versioned.has(term) || /[a-z]\d$/.test(term.text)) ?? members[0]!;
  const wikis = members.flatMap((term) => (versioned.has(term) && term !== main ? [] : (described.get(term) ?? [])));
  const wiki = wikis[0]?.subject ? wikis[0] : (wikis.find(({ fit }) => fit === FIT.ownTagAndName) ?? wikis[0]);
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
      if (versioned.has(term) && term !== main)
        entity.versions.set(text, (splitVersion(text) ?? versionOf(term)!).version);
    }
  }
  return entity;
}

/** Turns names into entities: a pure function of the counts and the rules, whatever their order of arrival. */
export function resolve(counts: Counts, rules: Rule[] = [], evidence: string[] = MERGE_EVIDENCE): Resolution {
  const terms = new Terms(counts.names, rules);
  const described = describe(terms, counts.wikis);
  const tagged = new Set([...described].flatMap(([term, { fit }]) => (fit === FIT.ownTagAndName ? [term] : [])));
  const clusters = new Clusters(terms, counts.pairs, tagged);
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

  const uses = (kind: string): boolean => evidence.includes(kind);
  const versioned = new Set(
    (uses('versions') ? versionLinks(terms) : []).filter((link) => clusters.merge(link)).map(({ a }) => a),
  );
  const standing = { terms, counts, versioned, tagged };
  const claims = Object.entries(CLAIMS).flatMap(([kind, claimsOf]) => (uses(kind) ? claimsOf(standing) : []));
  // What is said to equal "Android 8" is not Android.
  mergeClaims(
    claims.filter(({ a, b }) => !versioned.has(a) && !versioned.has(b)),
    clusters,
  );
  for (const link of uses('vendors') ? vendorLinks(standing, clusters).sort(strongestFirst) : []) clusters.merge(link);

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
