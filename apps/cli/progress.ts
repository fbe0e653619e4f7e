import { log, logsAreJson } from '#shared/log';

const WIDTH = 24;
const REDRAW_MS = 200;
const LOG_MS = 10_000;

export function duration(seconds: number): string {
  const whole = Math.round(seconds);
  if (seconds < 60) return `${seconds < 10 ? seconds.toFixed(1) : whole} s`;
  return whole < 3600
    ? `${Math.floor(whole / 60)} min ${whole % 60} s`
    : `${Math.floor(whole / 3600)} h ${Math.floor((whole % 3600) / 60)} min`;
}

/** A bar on a terminal, and elsewhere a line now and then. */
export class Progress {
  readonly #live = process.stderr.isTTY && !logsAreJson();
  #shown = Date.now();
  /** Rates are taken from the first report on, since a resumed run starts part of the way along. */
  #first: { time: number; count: number; share: number } | undefined;

  constructor(private readonly unit: string) {}

  show(count: number, share: number | undefined, note = ''): void {
    const time = Date.now();
    this.#first ??= { time, count, share: share ?? 0 };
    if (time - this.#shown < (this.#live ? REDRAW_MS : LOG_MS) || time === this.#first.time) return;
    this.#shown = time;
    const seconds = (time - this.#first.time) / 1000;
    const rate = (count - this.#first.count) / seconds;
    let text = `${count.toLocaleString('en')} ${this.unit}, ${rate.toFixed(rate < 10 ? 1 : 0)}/s${note && `, ${note}`}`;
    if (share !== undefined && share > this.#first.share) {
      const done = Math.min(1, share);
      const bar = '█'.repeat(Math.round(done * WIDTH)).padEnd(WIDTH, '░');
      text = `${logsAreJson() ? '' : `${bar} `}${Math.floor(done * 100)}% ${text}, ${duration(((1 - done) * seconds) / (share - this.#first.share))} left`;
    }
    if (this.#live) process.stderr.write(`\r\x1b[K${text.slice(0, (process.stderr.columns || 200) - 1)}`);
    else log('info', text, { [this.unit]: count });
  }

  end(): void {
    if (this.#live) process.stderr.write('\r\x1b[K');
  }
}
