import { type ParsedTokenInfo, Tokenizer, TokenParser, TokenType } from "@streamparser/json";
import { CliError, Exit } from "../../errors.ts";
import { MOST_DEPTH, TOO_DEEP } from "../../input/json.ts";
import { brokenAnswer } from "../response.ts";

/** Reads a download as it passes, without keeping it, and fails unless it is one whole JSON document. */
export class WholeJson {
  readonly #tokens = new Tokenizer({ stringBufferSize: 65_536 });
  /** Asked for one small value, it keeps nothing else and only checks the grammar. */
  readonly #grammar = new TokenParser({ paths: ["$.version"], keepStack: false, separator: "" });
  #depth = 0;
  #documents = 0;

  /** `onTopToken` sees the names and the starts of the values of the outermost object. */
  constructor(onTopToken?: (token: ParsedTokenInfo) => void) {
    this.#grammar.onValue = () => {};
    this.#tokens.onToken = (found) => {
      const { token } = found;
      this.#grammar.write(found);
      if (this.#depth === 0) this.#documents++;
      if (this.#depth === 1) onTopToken?.(found);
      if (token === TokenType.LEFT_BRACE || token === TokenType.LEFT_BRACKET) this.#depth++;
      if (token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET) this.#depth--;
      if (this.#depth > MOST_DEPTH)
        throw new CliError(Exit.failure, "response_too_large", `the answer is ${TOO_DEEP}`);
    };
  }

  write(chunk: Buffer): void {
    try {
      this.#tokens.write(chunk);
    } catch (error) {
      throw error instanceof CliError ? error : brokenAnswer();
    }
  }

  end(): void {
    if (this.#depth !== 0 || this.#documents !== 1) throw brokenAnswer();
  }
}
