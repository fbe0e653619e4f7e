import { randomUUID } from 'node:crypto';
import { accessSync, constants, existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync, type StatementSync } from 'node:sqlite';
import { InputError, messageOf, ServiceError } from '#shared/errors';
import { LEDGER_FORMAT, MIGRATIONS } from './schema.ts';

const FILE = 'ledger.db';

type Parameter = string | number | null;

/** SQLite's primary result codes. */
const [BUSY, IOERR, CORRUPT, FULL, NOTADB] = [5, 10, 11, 13, 26];
const failedWith = (error: unknown, ...codes: number[]): boolean =>
  codes.includes(Number((error as { errcode?: number }).errcode) & 0xff);

export class LedgerBusy extends InputError {}

/** The SQLite file that holds everything. Many may read it while one loader writes. */
export class Ledger {
  readonly #statements = new Map<string, StatementSync>();

  /** Creates or migrates it. The lock is the operating system's, so a killed loader leaves none behind. */
  static write(folder: string): Ledger {
    let lock: DatabaseSync | undefined;
    try {
      mkdirSync(folder, { recursive: true });
      accessSync(folder, constants.W_OK);
      lock = new DatabaseSync(join(folder, 'loader.lock'));
      lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    } catch (error) {
      lock?.close();
      if (failedWith(error, BUSY)) throw new LedgerBusy(`another loader is already using ${folder}`);
      throw new InputError(`cannot keep data in ${folder}: ${messageOf(error)}`);
    }
    const ledger = new Ledger(folder, lock);
    return ledger.#orClose(() => {
      const format = ledger.#format();
      ledger.db.exec(
        'PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -65536; PRAGMA journal_size_limit = 67108864',
      );
      if (format === LEDGER_FORMAT) return;
      ledger.transaction(() => {
        for (const step of MIGRATIONS.slice(format)) ledger.db.exec(step);
        ledger.db.exec(`PRAGMA user_version = ${LEDGER_FORMAT}`);
        if (format === 0) ledger.setMeta('id', randomUUID());
      });
    });
  }

  static exists(folder: string): boolean {
    return existsSync(join(folder, FILE));
  }

  static read(folder: string): Ledger {
    if (!Ledger.exists(folder))
      throw new InputError(
        `there is no graph in ${folder} yet: run \`skg ingest\` first, or name the folder with --data`,
      );
    const ledger = new Ledger(folder);
    return ledger.#orClose(() => {
      if (ledger.#format() < LEDGER_FORMAT) Ledger.write(folder).close();
      ledger.db.exec('PRAGMA query_only = ON; PRAGMA mmap_size = 1073741824');
    });
  }

  private readonly db: DatabaseSync;

  private constructor(
    readonly folder: string,
    private readonly lock?: DatabaseSync,
  ) {
    this.db = new DatabaseSync(join(folder, FILE), { timeout: 30_000, returnArrays: true });
  }

  #orClose(prepare: () => void): this {
    try {
      prepare();
      return this;
    } catch (error) {
      this.close();
      if (!failedWith(error, NOTADB, CORRUPT)) throw error;
      throw new InputError(`the ledger in ${this.folder} is damaged (${messageOf(error)}): restore it from a backup`);
    }
  }

  #format(): number {
    const format = this.value<number>('PRAGMA user_version')!;
    if (format > LEDGER_FORMAT)
      throw new InputError(
        `the ledger in ${this.folder} has format ${format}, and this skg reads up to format ${LEDGER_FORMAT}: upgrade skg`,
      );
    return format;
  }

  get id(): string {
    return this.meta<string>('id')!;
  }

  /** The number of the last published diff. */
  get diff(): number {
    return this.meta<number>('diff') ?? 0;
  }

  /** Of the published graph. */
  get size(): { entities: number; relations: number } {
    return this.meta('size') ?? { entities: 0, relations: 0 };
  }

  meta<T>(key: string): T | undefined {
    const value = this.value<string>('SELECT value FROM meta WHERE key = ?', key);
    return value === undefined ? undefined : (JSON.parse(value) as T);
  }

  setMeta(key: string, value: unknown): void {
    this.run('INSERT OR REPLACE INTO meta VALUES (?, ?)', key, JSON.stringify(value));
  }

  #prepare(sql: string): StatementSync {
    return this.#statements.getOrInsertComputed(sql, () => this.db.prepare(sql));
  }

  run(sql: string, ...parameters: Parameter[]): number {
    return Number(this.#prepare(sql).run(...parameters).changes);
  }

  value<T>(sql: string, ...parameters: Parameter[]): T | undefined {
    return (this.#prepare(sql).get(...parameters) as T[] | undefined)?.[0];
  }

  /** `sql` selects one JSON value a row, as `row`. One JSON text crosses the driver many times faster than rows do. */
  all<T>(sql: string, ...parameters: Parameter[]): T[] {
    return JSON.parse(
      this.value<string>(`SELECT '[' || coalesce(group_concat(row), '') || ']' FROM (${sql})`, ...parameters)!,
    ) as T[];
  }

  /** Like `all`, in pages. `sql` takes the last key first, and each row starts with its key. */
  *pages<T extends [Parameter, ...unknown[]]>(sql: string, first: T[0], ...parameters: Parameter[]): Generator<T[]> {
    for (
      let page = this.all<T>(sql, first, ...parameters);
      page.length > 0;
      page = this.all<T>(sql, page.at(-1)![0], ...parameters)
    )
      yield page;
  }

  /** Runs `sql` over rows that it reads from `json_each(?1)`. */
  each(sql: string, rows: unknown[], ...parameters: Parameter[]): void {
    for (let at = 0; at < rows.length; at += 5000)
      this.run(sql, JSON.stringify(rows.slice(at, at + 5000)), ...parameters);
  }

  /** All of `work` is stored, or none of it. */
  transaction<T>(work: () => T): T {
    try {
      this.db.exec('BEGIN IMMEDIATE');
      const result = work();
      this.db.exec('COMMIT');
      return result;
    } catch (error) {
      if (this.db.isTransaction) this.db.exec('ROLLBACK');
      if (!failedWith(error, FULL, IOERR)) throw error;
      throw new ServiceError(
        `cannot write the ledger in ${this.folder}: ${messageOf(error)}. What was stored before is safe: free some space and run again`,
      );
    }
  }

  /** Everything that `work` reads is of one moment, whatever a loader writes meanwhile. */
  async consistently<T>(work: () => Promise<T>): Promise<T> {
    this.db.exec('BEGIN');
    try {
      return await work();
    } finally {
      this.db.exec('ROLLBACK');
    }
  }

  close(): void {
    if (!this.db.isOpen) return;
    this.db.close();
    this.lock?.close();
  }
}
