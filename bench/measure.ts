import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '#shared/paths';
import { print, table } from '../apps/cli/print.ts';
import { RUNS } from './corpus.ts';

export const MAIN = join(PACKAGE_ROOT, 'dist/apps/cli/main.js');
export const SCRATCH = join(RUNS, 'scratch');
export const REPEATS = Number(process.env.SKG_BENCH_REPEATS ?? 3);

/** Has a Node process say its peak memory as it ends. */
const REPORT_MEMORY = `data:text/javascript,import{isMainThread as m}from"node:worker_threads";m&&process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))`;

export interface Finished {
  seconds: number;
  megabytes: number;
  out: string;
}

export function scratch(): string {
  mkdirSync(SCRATCH, { recursive: true });
  return mkdtempSync(join(SCRATCH, 'run-'));
}

export function launch(
  command: string,
  args: string[],
  { input = '', env = {} }: { input?: string; env?: NodeJS.ProcessEnv } = {},
): { stop(): void; said(): string; done: Promise<Finished> } {
  const started = performance.now();
  const child = spawn(command, command === process.execPath ? ['--import', REPORT_MEMORY, ...args] : args, {
    cwd: PACKAGE_ROOT,
    env: { ...process.env, ...env, PYTHONPATH: 'training' },
  });
  let [out, err] = ['', ''];
  child.stdout.on('data', (chunk) => (out += chunk));
  child.stderr.on('data', (chunk) => (err += chunk));
  child.stdin.end(input);
  const done = once(child, 'close').then(([code]) => {
    if (code !== 0) throw new Error(`${args.join(' ')} failed:\n${err.slice(-3000)}`);
    return {
      seconds: (performance.now() - started) / 1000,
      megabytes: Math.round(Number(/^peak (\d+)/m.exec(err)?.[1]) / 1024),
      out,
    };
  });
  return { stop: () => child.kill(), said: () => out + err, done };
}

/** A whole process, from its start to its end. */
export const skg = (args: string[], input?: string): Promise<Finished> =>
  launch(process.execPath, [MAIN, ...args], { input }).done;

export async function timed(work: () => unknown): Promise<{ seconds: number }> {
  const started = performance.now();
  await work();
  return { seconds: (performance.now() - started) / 1000 };
}

/** The run of median time. */
export async function median<T extends { seconds: number }>(run: () => Promise<T>, repeats = REPEATS): Promise<T> {
  const runs: T[] = [];
  while (runs.length < repeats) runs.push(await run());
  return runs.sort((a, b) => a.seconds - b.seconds)[runs.length >> 1]!;
}

export function report(title: string, columns: string[], rows: unknown[][]): void {
  const rounded = (value: unknown): unknown =>
    typeof value === 'number' ? Number(value >= 100 ? value.toFixed(0) : value.toPrecision(3)) : value;
  print(
    `\n${table(
      [title, ...columns],
      rows.map((row) => [title, ...columns].map((_, at) => rounded(row[at]))),
    )}`,
  );
}
