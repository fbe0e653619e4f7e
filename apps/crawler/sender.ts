import { addTally, emptyTally, type Tally, type Transport } from '#shared/loader-api';
import { type PostBatch, SIGN_OF_LIFE } from '#shared/messages';

/** Sends batches until each has a receipt, with only so many out at a time. */
export class Sender {
  readonly tally: Tally = emptyTally();
  readonly #out = new Set<Promise<void>>();
  #failure: { error: unknown } | undefined;

  constructor(private readonly transport: Transport) {}

  /** Returns once the batch is on its way; waits first if the window is full. */
  async send(batch: PostBatch, onReceipt: () => void): Promise<void> {
    while (this.#out.size >= this.transport.window) await Promise.race(this.#out);
    if (this.#failure) throw this.#failure.error;
    const delivery = this.#deliver(batch)
      .then(onReceipt, (error) => {
        this.#failure ??= { error };
      })
      .finally(() => this.#out.delete(delivery));
    this.#out.add(delivery);
  }

  async drain(): Promise<void> {
    await Promise.all(this.#out);
    if (this.#failure) throw this.#failure.error;
  }

  async #deliver(batch: PostBatch): Promise<void> {
    const { ask, deliver } = this.transport;
    const asked = batch.documents.filter(
      (document) => document.deleted === undefined && document.edited !== SIGN_OF_LIFE,
    );
    const versions = asked.map(({ key, edited, seen, hash, alive }) => ({ key, edited, seen, hash, alive }));
    // Asked anew on each attempt: the loader refuses a batch whose answers have gone stale.
    for (let attempt = 1; ; attempt++) {
      const models = await ask('compare', { versions });
      for (const [at, document] of asked.entries()) document.extractedBy = models[at] ?? undefined;
      if (attempt > 1 && (await ask('begin', { run: batch.run })) !== batch.ledger)
        throw new Error('the loader came back with other data: run again');
      const receipt = await deliver(batch, attempt);
      if (receipt) return void addTally(this.tally, receipt.tally);
    }
  }
}
