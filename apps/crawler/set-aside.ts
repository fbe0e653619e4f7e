import type { Source } from './source.ts';

/** The posts that earlier runs set aside, for `skg retry`. */
export const setAsideSource: Source = {
  id: 'retry',
  keepsCursor: false,
  rereadable: false,
  async *read(_cursor, ask) {
    for (let after = ''; ; ) {
      const documents = await ask('setAside', { after, limit: 100 });
      if (documents.length === 0) return;
      yield documents.map((document) => ({ document }));
      after = documents.at(-1)!.key;
    }
  },
};
