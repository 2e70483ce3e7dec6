import { TOKEN_TYPES } from "../../api/tokens.ts";
import * as flag from "../../cli/flags.ts";
import { tokens } from "./parts/resource.ts";

export default tokens.list({
  summary: "List personal tokens and service keys",
  about: "A token is active, expiring (within 7 days), expired or revoked.",
  filters: { type: flag.choice("type", "Only tokens of this type", TOKEN_TYPES) },
  examples: ["pentestctl tokens list --type service"],
});
