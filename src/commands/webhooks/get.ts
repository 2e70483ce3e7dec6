import { webhooks } from "../../domain/webhooks/resources.ts";

export default webhooks.get({
  examples: [
    "pentestctl webhooks get wh_af9e3081",
    "pentestctl webhooks get https://hooks.example.com/pentest",
  ],
});
