import { listTokens, TOKEN_TYPES, type Token } from "../../api/tokens.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { LIST_FLAGS, limitOf, showSome } from "../../cli/steps/listing.ts";
import type { ListView } from "../../terminal/view.ts";
import { limitsOf, tokenState } from "./parts/views.ts";

export default defineCommand({
  about: "A token is active, expiring (within 7 days), expired or revoked.",
  input: { type: flag.choice("type", "Only these", TOKEN_TYPES), ...LIST_FLAGS },
  examples: ["pentestctl tokens list --type service"],

  async run(context, input) {
    const limit = limitOf(input);
    const { api } = await connect(context);
    await showSome(context, await listTokens(api, input.type), limit, view(context.clock.now()));
  },
});

const view = (now: number): ListView<Token> => ({
  empty: "No tokens.",
  columns: [
    { header: "ID", value: (token) => token.id, kind: "id" },
    { header: "State", value: (token) => tokenState(token, now), kind: "state" },
    { header: "Type", value: (token) => token.type },
    { header: "Name", value: (token) => token.name },
    { header: "Expires", value: (token) => token.expires_at, kind: "time", optional: true },
    { header: "Last used", value: (token) => token.last_used_at, kind: "time", optional: true },
    { header: "Limited to", value: limitsOf, optional: true },
    { header: "Scopes", value: (token) => token.scopes, optional: true },
  ],
});
