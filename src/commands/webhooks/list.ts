import { webhooks } from "./parts/resource.ts";

export default webhooks.list({
  summary: "List webhooks and their health",
  about: "A webhook is `failing` if its last delivery attempt failed.",
  empty: "No webhooks yet. Make one with: pentestctl webhooks create",
});
