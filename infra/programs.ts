import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { ServiceError } from '#shared/errors';
import { log } from '#shared/log';
import { CACHE, PACKAGE_ROOT } from '#shared/paths';
import { SEVEN_ZIP } from '../apps/crawler/seven-zip.ts';
import { pythonPath } from '../apps/extractor/training/python.ts';

// The programs that tests and local services need: found, or fetched where that takes no password.

interface Program {
  commands: string[];
  apt: string;
  conda?: string;
  brew: string;
}

const JAVA = 25;

const PROGRAMS = {
  redis: { commands: ['redis-server', 'valkey-server'], apt: 'redis-server', conda: 'redis-server', brew: 'redis' },
  java: { commands: ['java'], apt: `openjdk-${JAVA}-jre-headless`, conda: `openjdk=${JAVA}`, brew: 'openjdk' },
  maven: { commands: ['mvn'], apt: 'maven', conda: 'maven', brew: 'maven' },
  sevenZip: { commands: SEVEN_ZIP, apt: 'p7zip', brew: 'sevenzip' },
  chromium: {
    commands: [
      process.env.CHROMIUM ?? 'chromium',
      'chromium-browser',
      'google-chrome',
      '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
    ],
    apt: 'chromium',
    brew: '--cask google-chrome',
  },
} satisfies Record<string, Program>;

const CONDA = join(CACHE, 'conda');

export function run(command: string, args: string[], env: NodeJS.ProcessEnv = {}): boolean {
  return (
    spawnSync(command, args, {
      stdio: ['ignore', 2, 2],
      env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive', ...env },
    }).status === 0
  );
}

function locate(commands: string[]): string | undefined {
  const folders = [...(process.env.PATH ?? '').split(delimiter), join(CONDA, 'bin')];
  return commands
    .flatMap((command) => (command.startsWith('/') ? [command] : folders.map((folder) => join(folder, command))))
    .find(existsSync);
}

function install({ apt, conda, brew }: Program): void {
  log('info', `Installing ${apt}`);
  const mamba = locate(['micromamba', 'mamba', 'conda']);
  const quiet = ['-qq', '-o', 'Dpkg::Use-Pty=0'];
  if (
    process.getuid?.() === 0 &&
    locate(['apt-get']) &&
    run('apt-get', ['update', ...quiet]) &&
    run('apt-get', ['install', '-y', '--no-install-recommends', ...quiet, apt])
  )
    return;
  if (
    conda &&
    mamba &&
    run(mamba, [existsSync(CONDA) ? 'install' : 'create', '-q', '-y', '-p', CONDA, '-c', 'conda-forge', conda])
  )
    return;
  if (locate(['brew'])) run('brew', ['install', ...brew.split(' ')]);
}

export function program(
  name: keyof typeof PROGRAMS,
  find = (): string | undefined => locate(PROGRAMS[name].commands),
): string {
  const wanted: Program = PROGRAMS[name];
  if (!find()) install(wanted);
  const found = find();
  if (!found)
    throw new ServiceError(
      `${wanted.commands[0]} is missing or too old, and could not be fetched: \`sudo apt install ${wanted.apt}\`, or \`brew install ${wanted.brew}\``,
    );
  return found;
}

export function java(): string {
  const installed = (): string[] =>
    existsSync('/usr/lib/jvm') ? readdirSync('/usr/lib/jvm').map((home) => join('/usr/lib/jvm', home)) : [];
  const versionOf = (path: string): number =>
    Number(/version "(\d+)/.exec(spawnSync(path, ['-version'], { encoding: 'utf8' }).stderr ?? '')?.[1]);
  const homes = (): string[] =>
    [process.env.JAVA_HOME ?? '', CONDA, ...installed()].map((home) => join(home, 'bin/java'));
  return program('java', () => [locate(['java']), ...homes()].find((path) => path && versionOf(path) >= JAVA));
}

/** The folder of Neo4j Community's jars, from Maven Central. It is GPL, so it is fetched and run as a server, never shipped. */
export function neo4jJars(version: string): string {
  const folder = join(CACHE, `neo4j-${version}`);
  const jars = join(folder, 'lib');
  if (existsSync(jars)) return jars;
  log('info', `Fetching Neo4j ${version} into ${folder}`);
  const coordinates = (group: string, artifact: string, release: string): string =>
    `<groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${release}</version>`;
  mkdirSync(folder, { recursive: true });
  const pom = join(folder, 'pom.xml');
  writeFileSync(
    pom,
    `<project><modelVersion>4.0.0</modelVersion>${coordinates('skg', 'server', '1')}<dependencies><dependency>${coordinates('org.neo4j', 'neo4j', version)}</dependency></dependencies></project>`,
  );
  rmSync(`${jars}.part`, { recursive: true, force: true });
  if (
    !run(program('maven'), [
      '-q',
      '-B',
      '-f',
      pom,
      'dependency:copy-dependencies',
      '-DincludeScope=runtime',
      `-DoutputDirectory=${jars}.part`,
    ])
  ) {
    throw new ServiceError(`Maven could not fetch Neo4j ${version}`);
  }
  renameSync(`${jars}.part`, jars);
  return jars;
}

/** The trainer's Python, with what one more requirements file lists. */
export async function pythonWith(requirements: string): Promise<string> {
  const python = await pythonPath((message) => log('info', message));
  const file = join(PACKAGE_ROOT, requirements);
  if (!run(python, ['-m', 'pip', 'install', '--quiet', '-r', file]))
    throw new ServiceError(`pip could not install ${readFileSync(file, 'utf8').trim().split('\n').join(', ')}`);
  return python;
}
