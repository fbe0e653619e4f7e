import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { InputError, messageOf, ServiceError } from '#shared/errors';
import { log } from '#shared/log';
import { INTERRUPTED } from '../crawl.ts';
import { Paused } from '../source.ts';
import { errorIn, type Reply } from './items.ts';

export interface ApiOptions {
  site: string;
  apiUrl?: string;
  apiKey?: string;
  /** Stack Exchange has taken the key in both places. */
  apiKeyIn?: 'query' | 'header';
  signal?: AbortSignal;
}

const API_URL = 'https://api.stackexchange.com/2.3';
/** The site bans above 30 requests a second. */
const GAP_MS = 50;
const ATTEMPTS = 6;
const TIMEOUT_MS = 60_000;
const LONGEST_WAIT_SECONDS = 300;
const PAGES_WITHOUT_KEY = 25;
const [INTERNAL_ERROR, THROTTLED, UNAVAILABLE] = [500, 502, 503];

export type Query = Record<string, string | number | undefined>;
export type Page = Reply & Required<Pick<Reply, 'items'>>;

/** The Stack Exchange API, one request at a time, within its throttles and quota. */
export class ApiClient {
  /** Requests left today, once a reply has said. */
  quota: number | undefined;
  readonly #oneAtATime = pLimit(1);
  readonly #backoffUntil = new Map<string, number>();
  #next = 0;

  constructor(private readonly options: ApiOptions) {
    if (!/^https?:\/\//.test(options.apiUrl ?? API_URL)) throw new InputError('--api-url must be an http or https URL');
  }

  /** `method` is a path such as `/posts/{}`, whose `{}` takes the ids. A page that is returned is whole. */
  get(method: string, query: Query, ids: (string | number)[] = []): Promise<Page> {
    if (Number(query.page) > PAGES_WITHOUT_KEY && !this.options.apiKey) {
      throw new InputError(
        `${method} needs more than ${PAGES_WITHOUT_KEY} pages, which the API gives only with --api-key`,
      );
    }
    return this.#oneAtATime(async () => {
      for (let attempt = 1; ; attempt++) {
        if (this.quota === 0) throw new Paused("today's API quota is used up");
        await this.#wait(Math.max(this.#next, this.#backoffUntil.get(method) ?? 0));
        const reply = await this.#request(method.replace('{}', ids.map(encodeURIComponent).join(';')), query);
        this.#next = Date.now() + GAP_MS;
        if (typeof reply !== 'string') {
          this.quota = reply.quota_remaining ?? this.quota;
          if (reply.backoff) this.#backoffUntil.set(method, Date.now() + reply.backoff * 1000 + GAP_MS);
          if (reply.error_id === undefined && Array.isArray(reply.items)) return reply as Page;
        }
        const cause = this.#hidden(typeof reply === 'string' ? reply : (errorIn(reply) ?? 'the reply has no items'));
        const seconds = Math.max(typeof reply === 'string' ? 0 : secondsBeforeRetry(reply, cause), 2 ** attempt / 4);
        if (attempt === ATTEMPTS)
          throw new ServiceError(`the Stack Exchange API at ${this.#base} keeps failing on ${method}: ${cause}`);
        log('warn', `the API failed on ${method} (${cause}); trying again in ${seconds} s`);
        this.#next = Date.now() + seconds * 1000;
      }
    });
  }

  get #base(): string {
    return (this.options.apiUrl ?? API_URL).replace(/\/+$/, '');
  }

  /** A server may quote the key in its complaint. */
  #hidden(text: string): string {
    const { apiKey } = this.options;
    return apiKey ? text.replaceAll(apiKey, '***').replaceAll(encodeURIComponent(apiKey), '***') : text;
  }

  async #wait(until: number): Promise<void> {
    await sleep(Math.max(0, until - Date.now()), undefined, { signal: this.options.signal }).catch(() => {
      throw new Paused(INTERRUPTED);
    });
  }

  /** The reply, or why there is none. */
  async #request(path: string, query: Query): Promise<Reply | string> {
    const { site, apiKey, apiKeyIn = 'query' } = this.options;
    const all = { site, pagesize: 100, ...query, key: apiKeyIn === 'query' ? apiKey : undefined };
    const search = new URLSearchParams(
      Object.entries(all).flatMap(([name, value]) =>
        value === undefined ? [] : [[name, String(value)] as [string, string]],
      ),
    );
    const headers = apiKey && apiKeyIn === 'header' ? { authorization: `Bearer ${apiKey}` } : undefined;
    try {
      const response = await fetch(`${this.#base}${path}?${search}`, {
        headers,
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      const reply = (await response.json().catch(() => null)) as Reply | null;
      return reply && (response.ok || reply.error_id !== undefined)
        ? reply
        : `HTTP ${response.status} with no readable reply`;
    } catch (error) {
      return messageOf((error as Error).cause ?? error);
    }
  }
}

/** Throws for an error that waiting will not mend. */
function secondsBeforeRetry({ error_id }: Reply, cause: string): number {
  if (error_id === undefined || error_id === INTERNAL_ERROR || error_id === UNAVAILABLE) return 0;
  if (error_id !== THROTTLED) throw new InputError(`the Stack Exchange API refused the request: ${cause}`);
  const seconds = Number(/(\d+) seconds/.exec(cause)?.[1] ?? 10);
  if (seconds > LONGEST_WAIT_SECONDS) throw new Paused(`the API is throttling this address: ${cause}`);
  return seconds;
}
