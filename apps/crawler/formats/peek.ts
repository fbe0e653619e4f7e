/** The start of a text, and the whole text still to be read. */
export async function peek(
  chunks: AsyncIterable<string>,
  characters: number,
): Promise<{ head: string; text: AsyncIterable<string> }> {
  const iterator = chunks[Symbol.asyncIterator]();
  let start = '';
  while (start.length < characters) {
    const next = await iterator.next();
    if (next.done) break;
    start += next.value;
  }
  async function* text(): AsyncGenerator<string> {
    try {
      yield start;
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await iterator.return?.();
    }
  }
  return { head: start.slice(0, characters), text: text() };
}
