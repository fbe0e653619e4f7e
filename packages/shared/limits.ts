/** Input past these is refused by name. Each is well above anything in real posts. */
export const LIMITS = {
  /** Stack Overflow allows 30,000 characters of Markdown. */
  postCharacters: 200_000,
  rowCharacters: 4_000_000,
  htmlDepth: 200,
  nameCharacters: 1000,
  entitiesPerSentence: 200,
  tags: 50,
  /** A JSON file that is not one record a line is read whole. */
  jsonCharacters: 100_000_000,
} as const;
