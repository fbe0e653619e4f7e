import { load } from 'cheerio/slim';
import type { AnyNode } from 'domhandler';
import { InputError } from '#shared/errors';
import { LIMITS } from '#shared/limits';
import type { Sentence } from '#shared/sentence';

/** Struck-out text is what its author took back. */
const LEFT_OUT = new Set(['pre', 'script', 'style', 'svg', 's', 'del', 'strike']);
const INLINE = new Set([
  'a',
  'b',
  'strong',
  'i',
  'em',
  'code',
  'kbd',
  'tt',
  'sub',
  'sup',
  'span',
  'u',
  'img',
  'abbr',
  'small',
  'mark',
]);

/** The paragraphs of a post's HTML, without its code blocks and with its inline code marked. */
export function paragraphsOf(html: string): Sentence[] {
  const paragraphs: Sentence[] = [];
  let current: Sentence = { text: '', code: [] };
  let spaced = true;
  const close = (): void => {
    if (current.text) paragraphs.push(current);
    current = { text: '', code: [] };
    spaced = true;
  };
  const visit = (nodes: AnyNode[], depth: number, inCode: boolean): void => {
    if (depth > LIMITS.htmlDepth)
      throw new InputError(`the HTML is nested deeper than the limit of ${LIMITS.htmlDepth}`);
    for (const node of nodes) {
      if (node.type === 'text') {
        const spacedText = node.data.replace(/\s+/g, ' ');
        const text = spaced ? spacedText.trimStart() : spacedText;
        if (!text) continue;
        if (inCode) current.code.push([current.text.length, current.text.length + text.length]);
        current.text += text;
        spaced = text.endsWith(' ');
      } else if ('name' in node && 'children' in node) {
        const block = !INLINE.has(node.name);
        if (block) close();
        if (!LEFT_OUT.has(node.name)) visit(node.children, depth + 1, inCode || node.name === 'code');
        if (block) close();
      }
    }
  };
  visit(load(html, null, false).root()[0]!.children, 0, false);
  close();
  return paragraphs;
}
