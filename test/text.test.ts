import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { sentencesOf } from '@/apps/extractor/facts.js';
import { isPasted } from '@/apps/extractor/text/pasted.js';
import { plainParagraph, splitSentences } from '@/apps/extractor/text/sentences.js';

const split = (text) => splitSentences(plainParagraph(text)).map((sentence) => sentence.text);
const read = (body, title) => sentencesOf({ kind: 'question', body, title });

test.each([
  ['I use .NET and Node.js v2.1 daily.'],
  ['Try a framework, e.g. Django or Flask.'],
  ['It is Java vs. Kotlin, i.e. JVM languages.'],
  ['Lists, maps etc. are slow... or so they say.'],
  ['It is written in C++.', 'It targets .NET.', '.NET is fine.'],
  ['I wrote it in C.', 'then it broke!', 'Why?'],
  ['We have Vim, Emacs, etc.', 'Nobody agrees.'],
])('sentences end where a reader would end them: %s', (...sentences) => {
  expect(split(sentences.join(' '))).toEqual(sentences);
});

test('a post gives its title and its prose, with inline code marked and code blocks left out', () => {
  const found = read(
    '<p>Call <code>a. B()</code> on\n <b>List&lt;T&gt;</b>. Done.</p><pre><code>import secret</code></pre><ul><li>One</li><li>Two<br>Three</li></ul>',
    'Why? How?',
  );
  expect(found.map(({ text }) => text)).toEqual([
    'Why? How?',
    'Call a. B() on List<T>.',
    'Done.',
    'One',
    'Two',
    'Three',
  ]);
  expect(found[1].code).toEqual([[5, 11]]);
});

test('splitting loses no letter, and code ranges stay inside their sentence', () => {
  const piece = fc.constantFrom(
    '<p>',
    '</p>',
    '<code>',
    '</code>',
    '<b>',
    '. ',
    '? ',
    ' ',
    '\n',
    'e.g. ',
    'Word',
    'x',
    '😀',
    '&amp;',
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40 }), (pieces) => {
      const sentences = read(pieces.join(''));
      const letters = (text) => text.replace(/\P{L}/gu, '');
      expect(letters(sentences.map(({ text }) => text).join(''))).toBe(
        letters(pieces.filter((part) => !/^[<&]/.test(part)).join('')),
      );
      for (const { text, code } of sentences)
        for (const [start, end] of code) expect(start >= 0 && start < end && end <= text.length).toBe(true);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('HTML nested past the limit is refused by name', () => {
  expect(() => read('<div>'.repeat(5000))).toThrow(/nested deeper than the limit of 200/);
});

test('logs and code pasted as prose are told from prose about code', () => {
  const pasted = (text, code = []) => isPasted({ text, code });
  expect(pasted('at org.example.Shop.buy(Shop.java:42) at org.example.Main.run(Main.java:7)')).toBe(true);
  expect(pasted('for (i = 0; i < n; i++) { a[i] = b[i]; }')).toBe(true);
  expect(pasted('Use a[i] = b[i]; c[i] = {}; in Java.', [[4, 27]])).toBe(false);
  expect(pasted('I get a NullPointerException at startup (Java 8).')).toBe(false);
});
