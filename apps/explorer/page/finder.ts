import type { Entity } from '#shared/graph';
import { dot, h, posts, soft } from './dom.ts';
import { api } from './view.ts';

type Hit = Entity & { matched: string };

/** A search box that suggests entities as you type, by mouse or by arrow keys and Enter. */
export function finder(id: string, label: string, onPick: (entity: Entity) => void): HTMLElement {
  const input = h('input', {
    type: 'search',
    role: 'combobox',
    placeholder: label,
    'aria-label': label,
    'aria-controls': id,
    'aria-expanded': 'false',
    autocomplete: 'off',
    spellcheck: 'false',
  });
  const list = h('ul', { id, role: 'listbox', hidden: '' });
  let hits: Hit[] = [];
  let active = 0;
  let searching: Promise<void> = Promise.resolve();

  const show = (open: boolean): void => {
    const rows = hits.map((hit, at) => {
      const notes = [
        hit.matched !== hit.name && hit.matched,
        hit.scope ? `${hit.scope} ${hit.type}` : hit.type,
        posts(hit.posts),
      ].filter(Boolean);
      const row = h(
        'li',
        { role: 'option', id: `${id}-${at}`, 'aria-selected': String(at === active) },
        dot(hit.type),
        hit.name,
        ' ',
        soft(notes.join(' · ')),
      );
      row.addEventListener('mousedown', () => pick(hit));
      return row;
    });
    list.replaceChildren(...(rows.length > 0 ? rows : [h('li', {}, soft('No entity has that name.'))]));
    list.hidden = !open;
    input.setAttribute('aria-expanded', String(open));
    input.setAttribute('aria-activedescendant', open ? `${id}-${active}` : '');
  };
  const pick = (hit: Hit | undefined): void => {
    if (!hit) return;
    [input.value, hits] = ['', []];
    show(false);
    onPick(hit);
  };

  input.addEventListener('input', () => {
    const q = input.value;
    searching = api<Hit[]>('search', { q }).then((found) => {
      if (q !== input.value) return;
      [hits, active] = [found, 0];
      show(q.trim() !== '');
    });
  });
  input.addEventListener('blur', () => show(false));
  input.addEventListener('keydown', (event) => {
    if (event.key === 'Enter') searching.then(() => pick(hits[active]));
    if (event.key !== 'ArrowDown' && event.key !== 'ArrowUp') return;
    event.preventDefault();
    active = (active + hits.length + (event.key === 'ArrowDown' ? 1 : -1)) % (hits.length || 1);
    show(hits.length > 0);
  });
  return h('div', { class: 'finder' }, input, list);
}
