import { type EntityType, TYPE_COLOURS } from '#shared/ontology';

type Child = Node | string | false | undefined;

/** Strings become text nodes, so nothing from a post is ever read as markup. */
export function h<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  attributes: Record<string, string> = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.filter((child): child is Node | string => Boolean(child)));
  return element;
}

export const byId = (id: string): HTMLElement => document.getElementById(id)!;

export const soft = (...children: Child[]): HTMLElement => h('span', { class: 'soft' }, ...children);

export const posts = (count: number): string => `${count.toLocaleString('en')} ${count === 1 ? 'post' : 'posts'}`;

export function dot(type: string): HTMLElement {
  const element = h('span', { class: 'dot', title: type });
  element.style.background = TYPE_COLOURS[type as EntityType] ?? 'grey';
  return element;
}

/** The text with some of its ranges marked. Of ranges that overlap, the first and longest is. */
export function marked(text: string, ranges: [start: number, end: number][]): Child[] {
  const parts: Child[] = [];
  let at = 0;
  for (const [start, end] of ranges.toSorted((a, b) => a[0] - b[0] || b[1] - a[1])) {
    if (start < at) continue;
    parts.push(text.slice(at, start), h('mark', {}, text.slice(start, end)));
    at = end;
  }
  return [...parts, text.slice(at)];
}
