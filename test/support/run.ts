import { spawn } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, inject } from 'vitest';
import { Services } from '@/infra/services.js';
import { PACKAGE_ROOT } from '@/packages/shared/paths.js';

export const services = await Services.in(join(inject('root'), 'services'));
export const { SKG_REDIS: redis, SKG_NEO4J: bolt } = services.env;
process.env.NEO4J_PASSWORD = services.env.NEO4J_PASSWORD;

export const MAIN = join(PACKAGE_ROOT, 'dist/apps/cli/main.js');
export const EXAMPLE = join(PACKAGE_ROOT, 'examples/posts.jsonl');

export const folder = () => mkdtempSync(join(inject('root'), 'scratch', 'f-'));

export function file(name, content, within = folder()) {
  writeFileSync(join(within, name), content);
  return join(within, name);
}

export const lines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

/** Flags for a queue that no other test uses. */
export const queue = () => [
  '--redis',
  redis,
  '--queue-prefix',
  `t${Math.random().toString(36).slice(2)}`,
  '--lock-seconds',
  '2',
];

export function launch(command, args, { input = '', env = {}, ...options } = {}) {
  const child = spawn(command, args, { env: { ...process.env, ...env }, ...options });
  const running = { child, out: '', err: '', code: undefined };
  child.stdout.setEncoding('utf8').on('data', (text) => (running.out += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (running.err += text));
  child.stdin.on('error', () => {}).end(input);
  const done = new Promise((resolve) =>
    child.on('close', (code, signal) => resolve(Object.assign(running, { code: code ?? signal }))),
  );
  const stop = (signal = 'SIGTERM') => {
    child.kill(signal);
    return done;
  };
  return Object.assign(running, { done, stop });
}

export const start = (args, options) => launch(process.execPath, [MAIN, ...args], options);
export const skg = (args, options) => start(args, options).done;

/** The JSON that a successful command prints. */
export async function json(args, options) {
  const { code, out, err } = await skg([...args, '--json'], options);
  expect(code, err).toBe(0);
  return JSON.parse(out);
}

export async function until(condition, seconds = 90) {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(25)) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`never happened: ${condition}`);
}

/** Distinct posts of our own making, each with a fact or two. */
export function manyPosts(count, from = 1) {
  const tools = [
    'Django',
    'Flask',
    'React',
    'Hibernate',
    'Maven',
    'Gradle',
    'Redis',
    'MySQL',
    'pandas',
    'jQuery',
    'Tomcat',
  ];
  const languages = ['Python', 'Java', 'JavaScript', 'C++', 'Ruby'];
  return Array.from({ length: count }, (_, at) => {
    const id = from + at;
    const [a, b, language] = [tools[id % 11], tools[(id * 7 + 3) % 11], languages[id % 5]];
    const body = `<p>Attempt ${id} failed. ${a} is written in ${language}. Should I use ${b} instead of ${a}?</p>`;
    return {
      id,
      type: 'question',
      title: `Using ${a} with ${b}`,
      body,
      tags: [language.toLowerCase()],
      created: `${2015 + (id % 9)}-01-02T00:00:00Z`,
    };
  });
}
