import { EDGE_OF, ENTITY_TYPES, TYPE_COLOURS } from '#shared/ontology';
import { h } from './dom.ts';
import { go, urlWith, type View } from './view.ts';

export const RELATION_WORDS = {
  USES: 'uses',
  INCLUDES: 'includes',
  BROTHER_OF: 'is a peer of',
  RELATED_TO: 'works with',
};

const GROUPS = { types: ENTITY_TYPES as readonly string[], relations: Object.values(EDGE_OF) as string[] };
const NUMBERS = { support: 'Least support', limit: 'How many to show' };

/** The legend, which is also the filter. Returns a function that sets it to a view. */
export function mountFilters(form: HTMLFormElement): (view: View, limit: number) => void {
  const box = (name: string, value: string, label: string, colour = ''): HTMLElement => {
    const input = h('input', { type: 'checkbox', name, value });
    input.style.accentColor = colour || 'grey';
    return h('label', {}, input, label);
  };
  form.append(
    h(
      'fieldset',
      {},
      h('legend', {}, 'Types'),
      ...ENTITY_TYPES.map((type) => box('types', type, type, TYPE_COLOURS[type])),
    ),
    h(
      'fieldset',
      {},
      h('legend', {}, 'Relations'),
      ...Object.entries(RELATION_WORDS).map(([type, words]) => box('relations', type, words)),
    ),
    ...Object.entries(NUMBERS).map(([name, label]) =>
      h('label', { class: 'soft' }, label, h('input', { type: 'number', name, min: '1', max: '2000' })),
    ),
  );
  form.addEventListener('submit', (event) => event.preventDefault());
  form.addEventListener('change', ({ target }) => {
    const { name } = target as HTMLInputElement;
    const values = new FormData(form).getAll(name);
    const all = name in GROUPS ? values.length === GROUPS[name as keyof typeof GROUPS].length : values[0] === '';
    if (form.reportValidity()) go(urlWith({ [name]: all ? undefined : values.join() }));
  });
  return (view, limit) => {
    for (const input of form.querySelectorAll('input')) {
      const value = view[input.name as keyof typeof GROUPS | keyof typeof NUMBERS];
      if (input.type === 'checkbox') input.checked = value?.split(',').includes(input.value) ?? true;
      else input.value = value ?? String(input.name === 'limit' ? limit : 1);
    }
  };
}
