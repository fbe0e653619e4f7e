import neo4j, { type Driver, type ManagedTransaction } from 'neo4j-driver';
import { codeOf, InputError, messageOf, ServiceError } from '#shared/errors';
import { redact } from '#shared/log';

export interface Neo4jOptions {
  neo4j: string;
  /** Default: NEO4J_USERNAME, NEO4J_PASSWORD and NEO4J_DATABASE. */
  neo4jUsername?: string;
  neo4jPassword?: string;
  neo4jDatabase?: string;
}

export type Run = <T = Record<string, unknown>>(cypher: string, parameters?: object) => Promise<T[]>;

const WRITE_TIMEOUT_MS = 300_000;

export class Neo4j {
  static async connect(options: Neo4jOptions): Promise<Neo4j> {
    const { env } = process;
    const url = URL.canParse(options.neo4j) ? new URL(options.neo4j) : undefined;
    if (!url || !/^(bolt|neo4j)(\+ss?c?)?:$/.test(url.protocol))
      throw new InputError('--neo4j must be a URL such as bolt://127.0.0.1:7687');
    const username = options.neo4jUsername ?? (decodeURIComponent(url.username) || env.NEO4J_USERNAME || 'neo4j');
    const password = options.neo4jPassword ?? (decodeURIComponent(url.password) || env.NEO4J_PASSWORD);
    const address = `${url.protocol}//${url.host}`;
    const auth = password ? neo4j.auth.basic(username, password) : undefined;
    const driver = neo4j.driver(address, auth, {
      connectionTimeout: 5000,
      connectionAcquisitionTimeout: 15_000,
      disableLosslessIntegers: true,
      telemetryDisabled: true,
      notificationFilter: { minimumSeverityLevel: 'OFF' },
    });
    const connection = new Neo4j(driver, options.neo4jDatabase ?? (env.NEO4J_DATABASE || undefined), address);
    try {
      await driver.verifyConnectivity({ database: connection.database });
    } catch (error) {
      await driver.close();
      throw connection.explain(error);
    }
    return connection;
  }

  private constructor(
    readonly driver: Driver,
    readonly database: string | undefined,
    readonly address: string,
  ) {}

  explain(error: unknown): Error {
    if (error instanceof InputError || error instanceof ServiceError) return error;
    if (codeOf(error).startsWith('Neo.ClientError.Security'))
      return new ServiceError(`Neo4j at ${this.address} refused the login: check NEO4J_USERNAME and NEO4J_PASSWORD`);
    const message = redact(messageOf(error));
    if (codeOf(error).startsWith('Neo.'))
      return new ServiceError(`Neo4j at ${this.address} failed: ${message.split('\n')[0]}`);
    return new ServiceError(
      `cannot reach Neo4j at ${this.address}: ${/Caused by: (.*)/.exec(message)?.[1] ?? message.split('. ')[0]}`,
    );
  }

  /** One managed transaction, which the driver retries after a deadlock or a restart. */
  async transaction<T>(work: (run: Run) => Promise<T>): Promise<T> {
    const session = this.driver.session({
      database: this.database,
      fetchSize: -1,
      bookmarkManager: this.driver.executeQueryBookmarkManager,
    });
    const runIn =
      (transaction: ManagedTransaction): Run =>
      async (cypher, parameters) =>
        (await transaction.run(cypher, parameters)).records.map((record) => record.toObject() as never);
    try {
      return await session.executeWrite((transaction) => work(runIn(transaction)), { timeout: WRITE_TIMEOUT_MS });
    } finally {
      await session.close();
    }
  }

  readonly run: Run = (cypher, parameters) => this.transaction((run) => run(cypher, parameters));

  /** Runs `cypher` over `$rows`, in halves if they do not fit the server's memory. */
  async runRows(cypher: string, rows: unknown[]): Promise<void> {
    if (rows.length === 0) return;
    const result = await this.transaction((run) =>
      run(cypher, { rows }).catch((error) => {
        // Thrown as another error, or the driver would try the same rows again.
        throw /Memory/.test(codeOf(error)) && rows.length > 1 ? new TooLarge() : error;
      }),
    ).catch((error) => (error instanceof TooLarge ? error : Promise.reject(error)));
    if (result instanceof TooLarge)
      for (const half of [rows.slice(0, rows.length >> 1), rows.slice(rows.length >> 1)])
        await this.runRows(cypher, half);
  }

  close(): Promise<void> {
    return this.driver.close();
  }
}

class TooLarge extends Error {}

/** The driver sends every number as a float, which LIMIT and list indexes refuse. */
export function withIntegers(parameters: object): object {
  const exact = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(exact) : Number.isSafeInteger(value) ? BigInt(value as number) : value;
  return Object.fromEntries(Object.entries(parameters).map(([name, value]) => [name, exact(value)]));
}
