import { Tokenizer, TokenParser, TokenType } from "@streamparser/json";
import { CliError, Exit } from "../../errors.ts";
import { brokenAnswer, failureIn, htmlAnswer, looksLikeHtml } from "../../http/response.ts";
import { parseJson } from "../../input/json.ts";
import type { ContentCheck } from "../downloads.ts";
import { notReady } from "../downloads.ts";

const KEPT_FOR_MESSAGES = 4096;

/** Reads a download as it passes, without keeping it, and fails unless it is one whole SARIF log. */
export class SarifCheck implements ContentCheck {
  readonly isJson = true;
  readonly #tokens = new Tokenizer({ stringBufferSize: 65_536 });
  /** Asked for one small value, it keeps nothing else and only checks the grammar. */
  readonly #grammar = new TokenParser({ paths: ["$.version"], keepStack: false, separator: "" });
  #start = "";
  #depth = 0;
  #documents = 0;
  #key: unknown;
  #hasRuns = false;
  #hasError = false;

  constructor() {
    this.#grammar.onValue = () => {};
    this.#tokens.onToken = (found) => {
      const { token, value } = found;
      this.#grammar.write(found);
      if (this.#depth === 0) this.#documents++;
      if (this.#depth === 1 && token === TokenType.STRING) this.#key = value;
      this.#hasRuns ||= this.#depth === 1 && this.#key === "runs" && token === TokenType.LEFT_BRACKET;
      this.#hasError ||= this.#depth === 1 && this.#key === "error" && token === TokenType.COLON;
      if (token === TokenType.LEFT_BRACE || token === TokenType.LEFT_BRACKET) this.#depth++;
      if (token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET) this.#depth--;
    };
  }

  /** Whether what has passed so far begins a SARIF log, and may be shown. */
  get isPromising(): boolean {
    return this.#hasRuns && !this.#hasError;
  }

  write(chunk: Buffer): void {
    if (this.#start.length < KEPT_FOR_MESSAGES) this.#start += chunk.toString("utf8", 0, KEPT_FOR_MESSAGES);
    if (looksLikeHtml(this.#start)) throw htmlAnswer();
    try {
      this.#tokens.write(chunk);
    } catch {
      throw brokenAnswer();
    }
  }

  end(status: number): void {
    if (status === 202) throw notReady("the SARIF");
    if (this.#depth !== 0 || this.#documents !== 1) throw brokenAnswer();
    if (this.isPromising) return;
    const why = failureIn(parseJson(this.#start)) ?? "it has no runs";
    throw new CliError(Exit.failure, "bad_response", `the answer is not SARIF: ${why}`, { status });
  }
}
