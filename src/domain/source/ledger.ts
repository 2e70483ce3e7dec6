import * as v from "valibot";
import { DAY_MS } from "../../input/time.ts";
import { StateFile } from "../../storage/state-file.ts";
import type { Clock } from "../../system.ts";
import { sha256 } from "./origin.ts";

// A stored format: docs/stored-data.md. `print` is the fingerprint of the request.
const Entry = v.looseObject({ print: v.string(), upload_id: v.string(), at: v.string() });
const Uploads = v.looseObject({ version: v.literal(1), uploads: v.array(Entry) });
type Uploads = v.InferInput<typeof Uploads>;

/**
 * Remembers the upload that was sent with an idempotency key. With a new upload the retry would be another request,
 * which the platform refuses. It is reused only for the same content, or a gate would judge older code.
 */
export class RecordedUpload {
  readonly #file: StateFile<Uploads>;
  readonly #fingerprint: string;

  constructor(
    folder: string,
    private readonly clock: Clock,
    subject: { baseUrl: string; workspace?: string; key: string; digest: string },
  ) {
    const { baseUrl, workspace, key, digest } = subject;
    this.#file = new StateFile(folder, {
      name: "uploads",
      schema: Uploads,
      empty: () => ({ version: 1, uploads: [] }),
    });
    this.#fingerprint = sha256([baseUrl, workspace, key, digest]);
  }

  get id(): string | undefined {
    return this.#current(this.#file.read()).find(({ print }) => print === this.#fingerprint)?.upload_id;
  }

  /** Without an id, the entry is removed. */
  set(upload_id?: string): Promise<void> {
    return this.#file.update((state) => {
      state.uploads = this.#current(state).filter(({ print }) => print !== this.#fingerprint);
      const at = new Date(this.clock.now()).toISOString();
      if (upload_id) state.uploads.push({ print: this.#fingerprint, upload_id, at });
    });
  }

  /** The platform forgets an idempotency key after a day. */
  #current({ uploads }: Uploads): Uploads["uploads"] {
    return uploads.filter(({ at }) => this.clock.now() - Date.parse(at) < DAY_MS);
  }
}
