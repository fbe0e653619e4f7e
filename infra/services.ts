import { spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import { delimiter, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import neo4j from 'neo4j-driver';
import { codeOf, ServiceError } from '#shared/errors';
import { java, neo4jJars, program } from './programs.ts';

export const NEO4J_VERSION = process.env.SKG_NEO4J_VERSION || '2026.08.1';
const START_SECONDS = 180;
const STOP_SECONDS = 60;

type Server = 'redis' | 'neo4j';

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

function listening(port: number): Promise<boolean> {
  const socket = connect(port, '127.0.0.1');
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** A real Redis and a real Neo4j on loopback, with their data, logs and settings in one folder. */
export class Services {
  static async in(folder: string, neo4jVersion = NEO4J_VERSION): Promise<Services> {
    const file = join(folder, 'settings.json');
    if (!existsSync(file)) {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      writeFileSync(
        file,
        JSON.stringify({ redis: await freePort(), neo4j: await freePort(), password: randomBytes(12).toString('hex') }),
      );
    }
    return new Services(resolve(folder), JSON.parse(readFileSync(file, 'utf8')), neo4jVersion);
  }

  private constructor(
    readonly folder: string,
    private readonly settings: Record<Server, number> & { password: string },
    private readonly neo4jVersion: string,
  ) {}

  get env(): Record<'SKG_REDIS' | 'SKG_NEO4J' | 'NEO4J_USERNAME' | 'NEO4J_PASSWORD', string> {
    const { redis, neo4j, password } = this.settings;
    return {
      SKG_REDIS: `redis://127.0.0.1:${redis}`,
      SKG_NEO4J: `bolt://127.0.0.1:${neo4j}`,
      NEO4J_USERNAME: 'neo4j',
      NEO4J_PASSWORD: password,
    };
  }

  /** Returns once the server answers. Starting one that runs already does nothing. */
  async start(server: Server): Promise<void> {
    const home = join(this.folder, server);
    const log = join(this.folder, `${server}.log`);
    if (!this.#pid(server)) {
      if (await listening(this.settings[server]))
        throw new ServiceError(
          `another program has taken port ${this.settings[server]}: change it in ${this.folder}/settings.json`,
        );
      mkdirSync(home, { recursive: true });
      const [command, ...args] = server === 'redis' ? this.#redisCommand(home) : this.#neo4jCommand(home);
      const output = openSync(log, 'a');
      const child = spawn(command!, args, { detached: true, stdio: ['ignore', output, output] });
      child.unref();
      writeFileSync(join(this.folder, `${server}.pid`), String(child.pid));
    }
    for (
      const deadline = Date.now() + START_SECONDS * 1000;
      !((await listening(this.settings[server])) && (server === 'redis' || (await this.#logIn())));
      await sleep(200)
    ) {
      if (!this.#pid(server) || Date.now() > deadline) throw new ServiceError(`${server} did not start: see ${log}`);
    }
  }

  async stop(server: Server, signal: 'SIGTERM' | 'SIGKILL' = 'SIGTERM'): Promise<void> {
    const pid = this.#pid(server);
    if (pid) process.kill(pid, signal);
    for (
      const deadline = Date.now() + STOP_SECONDS * 1000;
      this.#pid(server) || (pid && (await listening(this.settings[server])));
      await sleep(100)
    ) {
      if (Date.now() > deadline) return this.stop(server, 'SIGKILL');
    }
    rmSync(join(this.folder, `${server}.pid`), { force: true });
  }

  /** The server's process, if that id is still the one that we started. */
  #pid(server: Server): number | undefined {
    const file = join(this.folder, `${server}.pid`);
    const pid = existsSync(file) ? readFileSync(file, 'utf8') : '';
    const command = pid && spawnSync('ps', ['-ww', '-o', 'command=', '-p', pid], { encoding: 'utf8' }).stdout;
    return command?.includes(server === 'redis' ? String(this.settings.redis) : this.folder) ? Number(pid) : undefined;
  }

  /** It keeps nothing on disk: the ledger is the record. */
  #redisCommand(home: string): string[] {
    return [
      program('redis'),
      '--bind',
      '127.0.0.1',
      '--port',
      String(this.settings.redis),
      '--dir',
      home,
      '--save',
      '',
      '--maxmemory-policy',
      'noeviction',
    ];
  }

  #neo4jCommand(home: string): string[] {
    const settings = [
      `server.bolt.listen_address=127.0.0.1:${this.settings.neo4j}`,
      `server.bolt.advertised_address=127.0.0.1:${this.settings.neo4j}`,
      'server.http.enabled=false',
      'dbms.usage_report.enabled=false',
      'server.memory.pagecache.size=512m',
      'db.tx_log.preallocate=false',
      'db.tx_log.rotation.retention_policy=keep_none',
    ];
    if (!this.neo4jVersion.startsWith('5.'))
      settings.push(
        'dbms.fleet_manager.enabled=false',
        'server.fleet_discovery.enabled=false',
        'db.query.default_language=CYPHER_25',
        'server.config.strict_validation.enabled=false',
      );
    writeFileSync(join(home, 'neo4j.conf'), `${settings.join('\n')}\n`);
    return [
      java(),
      '-Xmx2g',
      '-XX:+UseParallelGC',
      '-cp',
      [neo4jJars(this.neo4jVersion), join(home, 'plugins')].map((jars) => join(jars, '*')).join(delimiter),
      `org.neo4j.server.${this.neo4jVersion.startsWith('5.') ? 'CommunityEntryPoint' : 'Neo4jCommunity'}`,
      `--home-dir=${home}`,
      `--config-dir=${home}`,
    ];
  }

  /** Whether Neo4j takes queries. A new one first has its default password replaced. */
  async #logIn(): Promise<boolean> {
    const ask = async (password: string, cypher: string, database: string): Promise<string> => {
      const driver = neo4j.driver(this.env.SKG_NEO4J, neo4j.auth.basic('neo4j', password), {
        maxTransactionRetryTime: 0,
        telemetryDisabled: true,
      });
      return driver
        .executeQuery(cypher, { password: this.settings.password }, { database })
        .then(() => 'ok', codeOf)
        .finally(() => driver.close());
    };
    const outcome = await ask(this.settings.password, 'RETURN 1', 'neo4j');
    if (outcome.endsWith('Unauthorized'))
      await ask('neo4j', "ALTER CURRENT USER SET PASSWORD FROM 'neo4j' TO $password", 'system');
    return outcome === 'ok';
  }
}
