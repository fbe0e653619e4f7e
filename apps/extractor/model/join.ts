import type { Labels, Mention } from '#shared/sentence';
import { agreeOnTypes, calibrated, chooseLinks, LEAST_CHANCE, rounded } from './decode.ts';
import type { ModelDescription } from './description.ts';
import type { Link, Window, WindowLabels } from './windows.ts';

/**
 * A sentence's labels from what the network found in its windows. A name is taken from the window
 * that owns its start, and a relation from the first that saw both names.
 */
export function joinWindows(read: [Window, WindowLabels][], description: ModelDescription, soft: boolean): Labels {
  const { entityTypes, relationTypes, calibration, multiRelation } = description;
  const entities: Mention[] = [];
  const places = new Map<string, number>();
  const windows = read.map(([window, { spans, links: possible }]) => {
    const links = chooseLinks({ spans, links: possible }, description);
    agreeOnTypes(window, { spans, links }, description);
    const ids = spans.map(({ first, last, type, score, byType }) => {
      const [start, end] = [window.words[first]!.start, window.words[last]!.end];
      if (start >= window.owns[0] && start < window.owns[1]) {
        const entity: Mention = { start, end, type: entityTypes[type]!, score: calibrated(score, calibration.entity) };
        if (soft) {
          const chances = entityTypes.map((name, at) => [name, rounded(byType![at]!)] as const);
          entity.chances = Object.fromEntries(chances.filter(([, chance]) => chance >= LEAST_CHANCE));
        }
        places.set(`${start} ${end}`, entities.push(entity) - 1);
      }
      return `${start} ${end}`;
    });
    return { ids, links, possible };
  });

  const triplets = (kind: 'links' | 'possible', several: boolean, scoreOf: (link: Link) => number) => {
    const joined = new Map<string, NonNullable<Labels['chances']>[number]>();
    for (const window of windows) {
      for (const link of window[kind]) {
        const [head, tail] = [link.head, link.tail].map((at) => places.get(window.ids[at]!));
        if (head === undefined || tail === undefined) continue;
        const id = several ? `${head} ${tail} ${link.type}` : `${Math.min(head, tail)} ${Math.max(head, tail)}`;
        if (!joined.has(id)) joined.set(id, { head, tail, type: relationTypes[link.type]!, score: scoreOf(link) });
      }
    }
    return [...joined.values()];
  };
  const relations = triplets('links', multiRelation, ({ score }) => calibrated(score, calibration.relation));
  return soft
    ? { entities, relations, chances: triplets('possible', true, ({ score }) => rounded(score)) }
    : { entities, relations };
}
