/** A question that people ask of the graph, in Cypher that Neo4j and the embedded graph both run. */
export interface Recipe {
  /** As a Bloom search phrase. */
  phrase: string;
  about: string;
  parameters: string[];
  cypher: string;
  /** The same question for Bloom, which shows nodes and paths but no table. */
  scene: string;
}

/** The best-known entity that has a name as an alias, in any letter case. */
const find = (variable: string, parameter: string, carried = ''): string =>
  `MATCH (:Alias {key: toLower($${parameter})})-[:ALIAS_OF]->(${variable}:Entity)
WITH DISTINCT ${carried}${variable} ORDER BY ${variable}.posts DESC, ${variable}.id LIMIT 1`;

const ONE = find('e', 'name');
const TWO = `${find('a', 'a')}\n${find('b', 'b', 'a, ')}`;
const STATED = 'USES|INCLUDES|BROTHER_OF|RELATED_TO';
const BUILDS = "['Library', 'Framework']";

interface Shape {
  match: string;
  columns: string;
  order: string;
  /** What Bloom draws, and in which order it takes them. */
  draw: string;
  drawOrder?: string;
}

function recipe(
  phrase: string,
  about: string,
  parameters: Recipe['parameters'],
  { match, columns, order, draw, drawOrder }: Shape,
  limit = 15,
): Recipe {
  return {
    phrase,
    about,
    parameters,
    cypher: `${match}\nRETURN ${columns}\nORDER BY ${order} LIMIT ${limit}`,
    scene: `${match}\nRETURN ${draw}${drawOrder ? ` ORDER BY ${drawOrder}` : ''} LIMIT ${2 * limit}`,
  };
}

/** The neighbours of one entity along some edges, the best supported first. */
function neighbours(phrase: string, about: string, pattern: string, where = ''): Recipe {
  return recipe(phrase, about, ['name'], {
    match: `${ONE}\nMATCH ${pattern}${where && `\nWHERE ${where}`}`,
    columns:
      'o.name AS name, o.type AS type, r.support AS support, o.posts AS posts, r.evidence[0] AS quote, r.sources[0] AS source',
    order: 'support DESC, posts DESC, name, quote',
    draw: 'e, r, o',
    drawOrder: 'r.support DESC',
  });
}

/** The same, as one row for each type of neighbour: a host and a foundation do not compete. */
function byType(phrase: string, about: string, pattern: string, where: string): Recipe {
  const match = `${ONE}\nMATCH ${pattern}\nWHERE ${where}`;
  return {
    phrase,
    about,
    parameters: ['name'],
    cypher: `${match}
WITH o.type AS type, o.name AS name, o.posts AS posts, sum(r.support) AS support ORDER BY support DESC, posts DESC, name
WITH type, collect(name) AS names, max(support) AS strongest
RETURN type, names[0..8] AS names, strongest ORDER BY strongest DESC, type`,
    scene: `${match}\nRETURN e, r, o ORDER BY r.support DESC LIMIT 40`,
  };
}

const BOTH_MENTIONED = `${TWO}\nMATCH (a)<-[m:MENTIONS]-(p:Post)-[n:MENTIONS]->(b)`;

export const COOKBOOK: Record<string, Recipe> = {
  about: recipe('about $name', 'What a name means, in each of its meanings', ['name'], {
    match: 'MATCH (:Alias {key: toLower($name)})-[:ALIAS_OF]->(e:Entity)\nWITH DISTINCT e',
    columns:
      'e.name AS name, e.type AS type, e.languages AS languages, e.posts AS posts, e.description AS description, e.id AS id',
    order: 'posts DESC, id',
    draw: 'e',
  }),
  peers: neighbours(
    'peers of $name',
    'Alternatives of a like type, not companions, each with a quote',
    '(e)-[r:BROTHER_OF]-(o:Entity)',
    `(o.type = e.type OR (o.type IN ${BUILDS} AND e.type IN ${BUILDS})) 
  AND (r.support < 5 OR r.compared * 7 > r.support) AND (r.support > 1 OR o.posts > 2 OR e.posts < 20)`,
  ),
  counterparts: recipe(
    '$language counterparts of $name',
    "A library's counterparts in another language, inferred from descriptions",
    ['name', 'language'],
    {
      match: `${find('l', 'language')}\n${find('e', 'name', 'l, ')}\nMATCH (e)-[r:SIMILAR_TO]->(o:Entity)\nWHERE l.name IN o.languages`,
      columns: 'o.name AS name, r.score AS score, o.posts AS posts, o.description AS description',
      order: 'score * (2 + log10(posts + 0.5)) DESC, name',
      draw: 'e, r, o',
    },
  ),
  similar: recipe('similar to $name', 'What is described most like it (inferred)', ['name'], {
    match: `${ONE}\nMATCH (e)-[r:SIMILAR_TO]->(o:Entity)`,
    columns: 'o.name AS name, o.languages AS languages, r.score AS score, o.description AS description',
    order: 'score DESC, name',
    draw: 'e, r, o',
  }),
  ecosystem: byType(
    'ecosystem of $name',
    "A language's or framework's libraries, frameworks and tools",
    '(e)-[r:INCLUDES|USES]-(o:Entity)',
    "o.type IN ['Library', 'Framework', 'Tool'] AND (type(r) = 'INCLUDES') = (startNode(r) = e)",
  ),
  'built-on': byType(
    'what $name is built on',
    'What it is written in, built on or run on, by type',
    '(e)-[r:INCLUDES|USES]-(o:Entity)',
    "o.type <> 'API' AND (type(r) = 'USES') = (startNode(r) = e)",
  ),
  'used-by': neighbours('what uses $name', 'What is built on it', '(e)<-[r:USES]-(o:Entity)', "o.type <> 'API'"),
  'works-with': neighbours('what works with $name', 'What people use it with', '(e)-[r:RELATED_TO]-(o:Entity)'),
  apis: neighbours('APIs of $name', 'Its classes and functions that people talk about', '(e)-[r:INCLUDES]->(o:API)'),
  posts: recipe('posts on $a and $b', 'The posts that discuss both', ['a', 'b'], {
    match: BOTH_MENTIONED,
    columns: 'p.url AS url, p.title AS title, coalesce(p.score, 0) AS score, p.author AS author',
    order: 'score DESC, url',
    draw: 'a, m, p, n, b',
    drawOrder: 'coalesce(p.score, 0) DESC',
  }),
  answerers: recipe('answers on $a and $b', 'Who answers about both, where the source names authors', ['a', 'b'], {
    match: `${BOTH_MENTIONED}\nWHERE p.type = 'answer' AND p.author IS NOT NULL`,
    columns: 'p.author AS author, count(p) AS answers, sum(coalesce(p.score, 0)) AS score',
    order: 'answers DESC, score DESC, author',
    draw: 'a, m, p, n, b',
  }),
  trend: {
    phrase: 'latest posts on $name',
    about: "Whether it is rising or falling, as a share of each year's posts",
    parameters: ['name'],
    cypher: `${ONE}
MATCH (s:SkgState)
UNWIND range(0, size(s.years) - 1) AS i
WITH e, s.years[i] AS year, s.postsByYear[i] AS total
WITH year, total, coalesce([j IN range(0, size(e.years) - 1) WHERE e.years[j] = year | e.postsByYear[j]][0], 0) AS posts
RETURN year, posts, total, round(10000.0 * posts / total) / 100 AS percent ORDER BY year`,
    scene: `${ONE}\nMATCH (e)<-[m:MENTIONS]-(p:Post) WHERE p.created IS NOT NULL\nRETURN e, m, p ORDER BY p.created DESC LIMIT 30`,
  },
  'stands-for': recipe('what $name stands for', "An abbreviation's long names, and why each belongs", ['name'], {
    match: `${ONE}\nMATCH (e)<-[r:ALIAS_OF]-(o:Alias)\nWHERE size(o.name) > size($name) + 1 AND NOT o.reason STARTS WITH 'a version'`,
    columns: 'o.name AS name, e.name AS entity, o.reason AS reason',
    order: 'name',
    draw: 'DISTINCT e',
  }),
  path: {
    phrase: 'path from $a to $b',
    about: 'A shortest chain of edges between two technologies',
    parameters: ['a', 'b'],
    cypher: `${TWO}
MATCH p = allShortestPaths((a)-[:${STATED}*..5]-(b))
WITH [n IN nodes(p) | n.name] AS path, [r IN relationships(p) | type(r)] AS edges, reduce(m = 1000000, r IN relationships(p) | CASE WHEN r.support < m THEN r.support ELSE m END) AS weakest
WITH path, edges, weakest, reduce(t = '', n IN path + edges | t + n) AS text ORDER BY weakest DESC, text LIMIT 3
RETURN path, edges, weakest`,
    scene: `${TWO}\nMATCH p = allShortestPaths((a)-[:${STATED}*..5]-(b))\nRETURN p LIMIT 5`,
  },
  new: recipe('new last night', 'The edges that the last publish added', [], {
    match: `MATCH (s:SkgState)\nWITH s.published AS last LIMIT 1\nMATCH (n)-[r:${STATED} {addedAt: last}]->(o)`,
    columns: 'n.name AS source, type(r) AS relation, o.name AS target, r.support AS support, r.evidence[0] AS quote',
    order: 'support DESC, source, relation, target',
    draw: 'n, r, o',
    drawOrder: 'r.support DESC',
  }),
  evidence: recipe('evidence for $a and $b', 'The edges between two entities, with their best quotes', ['a', 'b'], {
    match: `${TWO}\nMATCH (a)-[r:${STATED}]-(b)\nUNWIND range(0, size(r.evidence) - 1) AS i`,
    columns:
      'startNode(r).name AS source, type(r) AS relation, r.support AS support, r.evidence[i] AS quote, r.sources[i] AS url, i + 1 AS rank',
    order: 'support DESC, relation, rank',
    draw: 'DISTINCT a, r, b',
  }),
};
