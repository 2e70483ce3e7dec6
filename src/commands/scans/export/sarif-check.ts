import { TokenType } from "@streamparser/json";
import { CliError, Exit } from "../../../errors.ts";
import { type ContentCheck, notReady } from "../../../http/downloads/content-check.ts";
import { WholeJson } from "../../../http/downloads/whole-json.ts";
import { failureIn, htmlAnswer, looksLikeHtml } from "../../../http/response.ts";
import { parseJson } from "../../../input/json.ts";

const KEPT_FOR_MESSAGES = 4096;

/** Reads a download as it passes, without keeping it, and fails unless it is one whole SARIF log. */
export class SarifCheck implements ContentCheck {
  readonly isJson = true;
  readonly #json = new WholeJson(({ token, value }) => {
    if (token === TokenType.STRING) this.#key = value;
    this.#hasRuns ||= this.#key === "runs" && token === TokenType.LEFT_BRACKET;
    this.#hasError ||= this.#key === "error" && token === TokenType.COLON;
  });
  #start = "";
  #key: unknown;
  #hasRuns = false;
  #hasError = false;

  /** Whether what has passed so far begins a SARIF log, and may be shown. */
  get isPromising(): boolean {
    return this.#hasRuns && !this.#hasError;
  }

  write(chunk: Buffer): void {
    if (this.#start.length < KEPT_FOR_MESSAGES) this.#start += chunk.toString("utf8", 0, KEPT_FOR_MESSAGES);
    if (looksLikeHtml(this.#start)) throw htmlAnswer();
    this.#json.write(chunk);
  }

  end(status: number): void {
    if (status === 202) throw notReady("the SARIF");
    this.#json.end();
    if (this.isPromising) return;
    const why = failureIn(parseJson(this.#start)) ?? "it has no runs";
    throw new CliError(Exit.failure, "bad_response", `the answer is not SARIF: ${why}`, { status });
  }
}
