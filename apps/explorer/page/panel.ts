import type { Alias, Entity, Evidence, Neighbourhood } from '#shared/graph';
import type { SentenceRecord } from '#shared/sentence';
import { dot, h, marked, posts, soft } from './dom.ts';
import { RELATION_WORDS } from './filters.ts';
import { finder } from './finder.ts';
import { api, expanding, go, urlWith } from './view.ts';

export interface Details extends Neighbourhood {
  entity: Entity;
  aliases: Alias[];
}

type Edge = Neighbourhood['edges'][number];

const PASSIVE = { USES: 'is used by', INCLUDES: 'is part of' } as Record<string, string | undefined>;
const LISTED = 100;

const link = ({ id, name, type }: Entity): HTMLElement => h('a', { href: expanding(id) }, dot(type), name);
const outside = (url: string, text: string): HTMLElement =>
  h('a', { href: url.startsWith('https://') ? url : '#', target: '_blank', rel: 'noopener' }, text);

function placesOf(text: string, name: string): [number, number][] {
  const places: [number, number][] = [];
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
    if (!/[\p{L}\p{N}]/u.test(`${text[at - 1] ?? ''}${text[at + name.length] ?? ''}`))
      places.push([at, at + name.length]);
  }
  return places;
}

function quote({ sentence, head, tail, url, author, authorUrl, license, created }: Evidence): HTMLElement {
  const by = author && (authorUrl ? outside(authorUrl, author) : author);
  return h(
    'blockquote',
    {},
    h(
      'p',
      {},
      ...marked(
        sentence,
        [head, tail].flatMap((name) => placesOf(sentence, name)),
      ),
    ),
    soft(
      outside(url, url.replace('https://', '')),
      by && ' · ',
      by,
      created && ` · ${created.slice(0, 4)}`,
      ` · ${license}`,
    ),
  );
}

/** An edge whose quotes load when it is opened. */
function edgeRow({ from, type, to, support }: Edge, title: (Node | string)[], open: boolean): HTMLElement {
  const row = h('details', open ? { open: '' } : {}, h('summary', {}, soft(posts(support)), ...title));
  const load = async (): Promise<void> =>
    row.append(...(await api<Evidence[]>('evidence', { from, type, to, limit: '3' })).map(quote));
  row.addEventListener('toggle', load, { once: true });
  return row;
}

export function overviewPanel({ entities }: Neighbourhood): Node[] {
  return [
    h('h2', {}, 'The best known'),
    h('p', { class: 'soft' }, 'Click an entity to see its neighbours, or press / to search.'),
    h(
      'ul',
      { class: 'list' },
      ...entities.slice(0, LISTED).map((entity) => h('li', {}, soft(posts(entity.posts)), link(entity))),
    ),
  ];
}

export function entityPanel({ entity, aliases, entities, edges }: Details): Node[] {
  const { id, name, type, description, descriptionSource, languages } = entity;
  const groups = new Map<string, HTMLElement[]>();
  edges.forEach((edge, at) => {
    const words = (edge.to === id && PASSIVE[edge.type]) || RELATION_WORDS[edge.type];
    const other = entities.find((candidate) => candidate.id === (edge.from === id ? edge.to : edge.from));
    if (other) groups.set(words, [...(groups.get(words) ?? []), edgeRow(edge, [link(other)], at === 0)]);
  });
  const names = h('ul', { class: 'list' }, ...aliases.map((alias) => h('li', {}, soft(alias.reason), alias.name)));
  return [
    h('h2', {}, name),
    h(
      'p',
      { class: 'soft' },
      dot(type),
      [type, ...(type === 'Language' ? [] : languages), posts(entity.posts)].join(' · '),
    ),
    ...(description ? [h('p', {}, description, ' ', soft(outside(descriptionSource!, 'tag wiki')))] : []),
    ...(aliases.length > 1
      ? [
          h(
            'details',
            {},
            h(
              'summary',
              {},
              `Also ${aliases
                .slice(1, 5)
                .map((alias) => alias.name)
                .join(', ')}${aliases.length > 5 ? ` and ${aliases.length - 5} more` : ''}`,
            ),
            names,
          ),
        ]
      : []),
    h('h3', {}, 'Path'),
    finder('path-hits', `From ${name} to…`, (other) => go(urlWith({ to: other.id }))),
    ...[...groups].flatMap(([words, rows]) => [h('h3', {}, `${name} ${words}`), ...rows]),
    ...(edges.length === 0 ? [h('p', { class: 'soft' }, 'No edge passes the filters.')] : []),
  ];
}

export function pathPanel({ entities, edges }: Neighbourhood): Node[] {
  const entity = (id: string): Entity => entities.find((candidate) => candidate.id === id)!;
  return [
    h('h2', {}, `From ${entities[0]?.name} to ${entities.at(-1)?.name}`),
    h(
      'p',
      { class: 'soft' },
      edges.length > 0
        ? 'The best supported of the shortest paths.'
        : 'No path of six edges or fewer passes the filters.',
    ),
    ...edges.map((edge) =>
      edgeRow(edge, [link(entity(edge.from)), ` ${RELATION_WORDS[edge.type]} `, link(entity(edge.to))], true),
    ),
  ];
}

function finding({ text, entities, relations }: SentenceRecord): HTMLElement {
  const names = entities.map(({ start, end }) => text.slice(start, end));
  const percent = (score = 0): string => `${Math.round(100 * score)}%`;
  return h(
    'blockquote',
    {},
    h(
      'p',
      {},
      ...marked(
        text,
        entities.map(({ start, end }) => [start, end]),
      ),
    ),
    h(
      'ul',
      { class: 'list' },
      ...entities.map(({ type, score }, at) => h('li', {}, soft(`${type} · ${percent(score)}`), dot(type), names[at])),
      ...relations.map(({ head, tail, type, score }) =>
        h('li', {}, soft(percent(score)), `${names[head]} —${type}→ ${names[tail]}`),
      ),
    ),
  );
}

export async function pastePanel(text: string): Promise<Node[]> {
  const box = h(
    'textarea',
    { 'aria-label': 'Text to read', placeholder: 'Flask is a Python framework based on Werkzeug.' },
    text,
  );
  const form = h('form', {}, box, h('button', {}, 'Find entities and triplets'));
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    go(urlWith({ text: box.value }));
  });
  const found = text
    ? await api<SentenceRecord[]>('extract', {}, { method: 'POST', body: text }).then(
        (records) => records.map(finding),
        (error) => [h('p', { role: 'alert' }, error.message)],
      )
    : [];
  return [
    h('h2', {}, 'Paste text'),
    h('p', { class: 'soft' }, 'The model reads it here. Nothing is added to the graph.'),
    form,
    h('h3', {}, text && 'Found'),
    ...found,
  ];
}
