import { InputError, messageOf } from '#shared/errors';
import { LIMITS } from '#shared/limits';
import {
  type Document,
  type Extracted,
  type FactBatch,
  type Finding,
  type PostBatch,
  SIGN_OF_LIFE,
  SUPERSEDED,
} from '#shared/messages';
import type { Labels, Sentence } from '#shared/sentence';
import type { Model } from './model/model.ts';
import { isPasted } from './text/pasted.ts';
import { paragraphsOf } from './text/prose.ts';
import { plainParagraph, splitSentences } from './text/sentences.ts';

/** A title is one sentence, however it is punctuated. */
export function sentencesOf({ kind, title, body }: Pick<Document, 'kind' | 'title' | 'body'>): Sentence[] {
  const sentences = (kind === 'wiki' ? [plainParagraph(body)] : paragraphsOf(body)).flatMap(splitSentences);
  return kind === 'question' && title?.trim() ? [plainParagraph(title.trim()), ...sentences] : sentences;
}

function findingOf({ text }: Sentence, { entities, relations }: Labels): Finding {
  if (entities.length > LIMITS.entitiesPerSentence) {
    throw new InputError(`a sentence has ${entities.length} entities; the limit is ${LIMITS.entitiesPerSentence}`);
  }
  if (entities.some(({ start, end }) => end - start > LIMITS.nameCharacters)) {
    throw new InputError(`a name is longer than the limit of ${LIMITS.nameCharacters} characters`);
  }
  return {
    text,
    entities: entities.map(({ start, end, type, score }) => [start, end, type, score]),
    relations: relations.map(({ head, tail, type, score }) => [head, tail, type, score]),
  } as Finding;
}

/** The extractor stage. A post that breaks a limit comes back as a failure, without its batch. */
export async function extractFacts({ documents, ...envelope }: PostBatch, model: Model): Promise<FactBatch> {
  const { id } = model.description;
  const result: FactBatch = {
    ...envelope,
    failures: [...envelope.failures],
    model: id,
    documents: [],
    sentences: 0,
    notProse: 0,
  };
  const orSetAside = <T>(document: Document, step: () => T): T[] => {
    try {
      return [step()];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      result.failures.push({ where: document.key, reason: messageOf(error), document });
      return [];
    }
  };
  const work = documents.flatMap((document) =>
    orSetAside(document, () => {
      const known =
        document.deleted !== undefined ||
        document.edited === SIGN_OF_LIFE ||
        document.extractedBy === id ||
        document.extractedBy === SUPERSEDED;
      const all = known ? [] : sentencesOf(document);
      const prose = all.filter((sentence) => !isPasted(sentence));
      result.notProse += all.length - prose.length;
      return { document, known, prose };
    }),
  );
  const labels = await model.predict(work.flatMap(({ prose }) => prose));
  result.documents = work.flatMap(({ document, known, prose }) => {
    const first = result.sentences;
    result.sentences += prose.length;
    return orSetAside(document, (): Extracted => {
      const { body: _body, extractedBy: _extractedBy, ...heading } = document;
      if (known) return heading;
      const findings = prose
        .map((sentence, at) => findingOf(sentence, labels[first + at]!))
        .filter(({ entities }) => entities.length > 0);
      return { ...heading, findings, summary: document.kind === 'wiki' ? prose[0]?.text : undefined };
    });
  });
  return result;
}
